use super::*;

/// Every key variable holds its own name.
fn environment(name: &str) -> Option<String> {
    (name.ends_with("_API_KEY") && name != "GEMINI_API_KEY").then(|| name.into())
}

/// Where replies are asked for, and with which key.
fn target(config: &ModelConfig) -> String {
    let endpoint = config.endpoint(&environment).unwrap();
    let key = endpoint.key.as_ref().map_or("no key", |key| key.to_str().unwrap());
    format!("{} {key}", endpoint.url(&(endpoint.format.route)(&endpoint.model)))
}

fn table(settings: &str) -> Result<ModelConfig, toml::de::Error> {
    toml::from_str(&format!("name = 'm'\n{settings}"))
}

#[test]
fn the_flag_names_a_service_and_its_usual_key() {
    let gemini =
        "https://generativelanguage.googleapis.com/v1beta/models/m:streamGenerateContent?alt=sse GOOGLE_API_KEY";
    for (flag, host, expected) in [
        ("m", None, "https://api.openai.com/v1/responses Bearer OPENAI_API_KEY"),
        ("anthropic/m", Some("box"), "https://api.anthropic.com/v1/messages ANTHROPIC_API_KEY"),
        ("gemini/models/m", None, gemini),
        ("openrouter/a/b", None, "https://openrouter.ai/api/v1/chat/completions Bearer OPENROUTER_API_KEY"),
        ("ollama/m:4b", None, "http://127.0.0.1:11434/v1/chat/completions no key"),
        ("ollama/m", Some("0.0.0.0"), "http://127.0.0.1:11434/v1/chat/completions no key"),
        ("ollama/m", Some("[::1]:7"), "http://[::1]:7/v1/chat/completions no key"),
        ("ollama/m", Some("https://box.example/"), "https://box.example/v1/chat/completions no key"),
    ] {
        assert_eq!(target(&ModelConfig::parse(flag, &|_| host.map(Into::into)).unwrap()), expected);
    }
    assert!("claude/m".parse::<ModelConfig>().unwrap_err().contains("anthropic, gemini"));
    assert_eq!("llama-cpp".parse::<ModelConfig>().unwrap().connect().unwrap().name(), "Qwen3.5-4B");
    assert!("ollama/".parse::<ModelConfig>().unwrap_err().contains("name"));
}

#[test]
fn a_usual_key_goes_only_to_its_own_service() {
    for provider in ["openai", "anthropic", "gemini", "openai-compatible"] {
        for other in ["http://127.0.0.1:1/v1", "http://api.openai.com/v1", "https://api.anthropic.com.example/v1"] {
            assert!(
                target(&table(&format!("provider = '{provider}'\nbase_url = '{other}'")).unwrap()).ends_with("no key")
            );
        }
    }
    let missing = |settings| table(settings).unwrap().endpoint(&|_| None).err();
    assert_eq!(missing("api_key_env = 'OTHER'"), Some(ModelConfigError::MissingKey("OTHER".into())));
    assert_eq!(missing("provider = 'gemini'"), Some(ModelConfigError::MissingKey("GEMINI_API_KEY".into())));
}

#[test]
fn the_route_is_added_once_and_before_the_query() {
    for (provider, paths, route) in [
        ("openai-compatible", ["v1", "v1/", "v1/chat/completions"], "v1/chat/completions?v=1"),
        ("openai", ["", "v1/", "v1/responses"], "v1/responses?v=1"),
        ("anthropic", ["a", "a/v1", "a/v1/messages"], "a/v1/messages?v=1"),
        ("gemini", ["", "v1beta", "v1beta/"], "v1beta/models/m:streamGenerateContent?v=1&alt=sse"),
    ] {
        for path in paths {
            let config =
                table(&format!("provider = '{provider}'\nbase_url = 'http://127.0.0.1:1/{path}?v=1'")).unwrap();
            assert_eq!(target(&config), format!("http://127.0.0.1:1/{route} no key"));
        }
    }
}

#[test]
fn the_window_is_known_if_it_is_set() {
    let window =
        |more| table(&format!("base_url = 'http://127.0.0.1:1'\n{more}")).unwrap().connect().unwrap().context_window();
    assert_eq!([window(""), window("context_window = 8192\nui = 'off'")], [None, Some(8192)]);
}

#[test]
fn a_bad_value_is_refused_with_its_line_and_the_mend() {
    for (setting, mend) in [
        ("base_url = 'localhost:8080'", "http://"),
        ("api_key_env = 'sk-abc'", "not its value"),
        ("stall_timeout_seconds = 0", "above 0"),
        ("context_window = 0", "nonzero"),
        ("provider = 'other'", "openai-compatible"),
        ("temperature = 1", "extra"),
    ] {
        let error = table(setting).unwrap_err().to_string();
        assert!(error.contains("line 2") && error.contains(mend), "{error}");
    }
    assert!(table("provider = 'openai-compatible'").unwrap_err().message().contains("base_url"));
    assert!(table("provider = 'llama-cpp'").unwrap_err().message().contains(".gguf"));
    assert!(table("args = ['-t']").unwrap_err().message().contains("llama-cpp"));
    assert!(table("extra = { stream = false }").unwrap_err().message().contains("remove it"));
}

#[test]
fn an_agent_needs_an_address_but_no_name() {
    let agent = "ag-ui/http://127.0.0.1:9/agent/".parse::<ModelConfig>().unwrap().connect().unwrap();
    assert_eq!(agent.name(), "Agent");
    assert_eq!(agent.remote_agent().unwrap().identity(), "http://127.0.0.1:9/agent/");
    assert!("ag-ui/planner".parse::<ModelConfig>().unwrap_err().contains("http://"));
    assert!(table("provider = 'ag-ui'").unwrap_err().to_string().contains("base_url"));
    assert!(toml::from_str::<ModelConfig>("provider = 'openai'").unwrap_err().to_string().contains("`name`"));
}

#[test]
fn a_pasted_key_with_an_unseen_character_is_refused() {
    let (base_url, name) = ("http://127.0.0.1:9".into(), "m".into());
    let settings = crate::protocol::ModelSettings { provider: Provider::Openai, base_url, name, context_window: None };
    let takes = |key| settings.connect(Some(key)).is_ok();
    assert_eq!(["sk-1", "\u{feff}sk-1", "sk-1\u{200b}"].map(takes), [true, false, false]);
}
