use super::super::endpoint::{Endpoint, Place};
use super::super::{McpConfig, file};
use super::*;

/// Each server of a file as one line, or the reason that it can't be used.
fn read(text: &str) -> Result<Vec<String>, String> {
    let line = |config: Result<McpConfig, String>| -> Result<String, String> {
        Ok(match Endpoint::new(config?.target, Path::new("/settings"), &environment)?.place {
            Place::Child(it) => format!("{} {} {:?}", it.program.display(), it.args.join(" "), it.env.get("A")),
            Place::Remote { url, headers } => format!("{url} {}", headers.len()),
        })
    };
    let entries = file::read(text, &file::workspace(Path::new("/project/.vscode/mcp.json")), &environment)?;
    Ok(entries.into_iter().map(|(_, config)| line(config).unwrap_or_else(|cause| cause)).collect())
}

#[test]
fn reads_the_files_of_other_programs() {
    let text = r#"{
        // A comment.
        "inputs": [],
        "LIST": {
            "a": { "type": "stdio", "command": "bin/a", "args": ["${workspaceFolder}", 80], "env": { "A": "${env:KEY}" }, },
            "b": { "command": "npx", "args": ["${UNSET:-plain}", "${KEY:-x}"], "env": null, "autoApprove": ["x"] },
            "c": { "serverUrl": "https://mcp.example/", "headers": { "X-Key": "${KEY}" }, "env": { "A": "1" } },
            "d": { "command": "off", "disabled": true },
        },
    }"#;
    let expected = [
        r#"/settings/bin/a /project 80 Some("s3cret-value")"#,
        "npx plain s3cret-value None",
        "https://mcp.example/ 1",
    ];
    assert_eq!(read(&text.replace("LIST", "servers")).unwrap(), expected);
    assert_eq!(read(&text.replace("LIST", "mcpServers")).unwrap(), expected);
}

#[test]
fn says_why_a_file_or_an_entry_cannot_be_used() {
    assert!(read("{\n\"mcpServers\": {]").unwrap_err().contains("line 2"));
    assert!(read("{}").unwrap_err().contains("`mcpServers`"));
    for (entry, cause) in [
        (json!({ "type": "sse", "url": "https://mcp.example/sse" }), "`sse` is not supported"),
        (json!({ "command": "a", "env": { "A": "${input:key}" } }), "can't prompt for ${input:key}"),
        (json!({ "command": "a", "env": { "A": "${UNSET}" } }), "set the environment variable UNSET"),
        (json!({ "command": "a", "args": "--key hidden" }), "write `args` as a list"),
        (json!({ "url": "mcp.example" }), "starts with http://"),
        (json!({}), "either a `command` or a `url`"),
    ] {
        let lines = read(&json!({ "mcpServers": { "a": entry } }).to_string()).unwrap();
        assert!(lines[0].contains(cause), "{lines:?}");
    }
}

#[test]
fn the_file_reads_the_same_however_it_was_saved() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for bytes in crate::saved::spellings("// Mine\n{\"mcpServers\": {\"café\": {\"command\": \"~/a\"}}}\n") {
        std::fs::write(&file, bytes).unwrap();
        let server = McpServer::from_file(file.path(), Path::new("/")).unwrap().remove(0);
        let Ok((Endpoint { place: Place::Child(launch), .. }, _)) = server.plan else { panic!("it has no command") };
        assert_eq!((&*server.name, launch.program), ("café", std::env::home_dir().unwrap().join("a")));
    }
    let cased = r#"{"MCPServers": {"a": {"Command": "a", "Args": ["B"], "ENV": {"A": "1"}}, "b": {"Disabled": true}}}"#;
    assert_eq!(read(cased).unwrap(), [r#"a B Some("1")"#]);
    assert!(read(r#"{"mcpServers": {"a": {"command": "C:\Users"}}}"#).unwrap_err().contains("Windows path twice"));
}

#[test]
fn a_table_is_strict_and_replaces_the_entry_of_its_name() {
    assert!(toml::from_str::<McpConfig>("comand = 'a'").unwrap_err().message().contains("unknown field `comand`"));
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("mcp.json"), r#"{"mcpServers": {"a": {}, "b": {}}}"#).unwrap();
    let tables = toml::from_str("[a]\ncommand = 'a'").unwrap();
    let servers = McpServer::configured(tables, Some("mcp.json".into()), folder.path()).unwrap();
    assert_eq!(servers.iter().map(|it| (&*it.name, it.plan.is_ok())).collect::<Vec<_>>(), [("b", false), ("a", true)]);
}
