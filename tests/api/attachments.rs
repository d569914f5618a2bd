//! Files that go with a message.

use glassbox::model::{Message, ModelError};
use lopdf::{Document, Stream, dictionary};
use reqwest::RequestBuilder;
use serde_json::{Value, json};

use crate::harness::{Server, Step, check, client, refusal};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\nrest";

fn uploading(server: &Server, conversation: &str, name: &str, content: &[u8]) -> RequestBuilder {
    let url = format!("{}/api/conversations/{conversation}/files", server.url);
    client().post(url).query(&[("name", name)]).body(content.to_vec())
}

async fn upload(server: &Server, conversation: &str, name: &str, content: &[u8]) -> Value {
    let answer: Value = uploading(server, conversation, name, content).send().await.unwrap().json().await.unwrap();
    assert!(answer["id"].is_string(), "{name}: {answer}");
    answer
}

async fn fetch(server: &Server, file: &Value) -> reqwest::Response {
    server.get(file["url"].as_str().unwrap()).send().await.unwrap()
}

fn send(message: &str, attachments: &[&Value]) -> Value {
    json!({ "type": "send", "message": message, "attachments": attachments })
}

fn images(step: &Step) -> usize {
    step.messages.iter().map(|it| if let Message::User { images, .. } = it { images.len() } else { 0 }).sum()
}

fn pdf(text: &str) -> Vec<u8> {
    let mut pdf = Document::with_version("1.5");
    let tree = pdf.new_object_id();
    let font = dictionary! { "Type" => "Font", "Subtype" => "Type1", "Encoding" => "WinAnsiEncoding" };
    let content = pdf.add_object(Stream::new(dictionary! {}, format!("BT /F 10 Tf ({text}) Tj ET").into()));
    let resources = dictionary! { "Font" => dictionary! { "F" => font } };
    let page = dictionary! { "Type" => "Page", "Parent" => tree, "Contents" => content, "Resources" => resources };
    let page = pdf.add_object(page);
    pdf.set_object(tree, dictionary! { "Type" => "Pages", "Kids" => vec![page.into()], "Count" => 1 });
    let catalog = pdf.add_object(dictionary! { "Type" => "Catalog", "Pages" => tree });
    pdf.trailer.set("Root", catalog);
    let mut bytes = Vec::new();
    pdf.save_to(&mut bytes).unwrap();
    bytes
}

#[tokio::test]
async fn the_model_gets_each_kind_and_they_count_towards_its_window() {
    let server = Server::start([]).await;
    let text = upload(&server, "a", "C:\\notes\\a.csv", "word ".repeat(7000).as_bytes()).await;
    let (image, report) = (upload(&server, "a", "a.txt", PNG).await, upload(&server, "a", "r", &pdf("Profit")).await);
    let mut chat = server.chat("a");
    chat.command(send("", &[&text, &image, &report])).await;
    let kinds = json!([{ "name": "a.csv", "kind": "text" }, { "kind": "image" }, { "kind": "pdf" }]);
    chat.event(json!({ "type": "user_message", "content": "", "attachments": kinds })).await;
    let step = server.step().await;
    check(step.last(), json!("…[Page 1]\nProfit…"));
    assert_eq!((step.last().matches("word").count(), images(&step)), (7000, 1));
    let started = chat.event(json!({ "type": "step_started" })).await;
    assert!(started["fullness"]["estimate"].as_u64().unwrap() > 11_600);
}

#[tokio::test]
async fn text_is_read_as_people_save_it() {
    let server = Server::start([]).await;
    let (french, chinese) = ("nom;café\r\nRené;crème brûlée\r\n", "姓名,城市,备注\n张三,北京,这是一个测试文件\n");
    let utf16: Vec<_> = format!("\u{feff}{chinese}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, text) in [(format!("\u{feff}{french}").into_bytes(), french), (utf16, chinese)] {
        let file = upload(&server, "a", "a.csv", &bytes).await;
        assert_eq!(fetch(&server, &file).await.text().await.unwrap(), text.replace('\r', ""));
    }
}

#[tokio::test]
async fn what_cannot_be_attached_is_refused_with_the_reason() {
    let server = Server::start([]).await;
    for (content, status, detail) in [
        (b"PK\x03\x04\0\0".to_vec(), 422, "…isn't text…"),
        (encoding_rs::GBK.encode("姓名,城市").0.into_owned(), 422, "…UTF-8…"),
        (b" \n".to_vec(), 422, "…empty…"),
        (pdf(""), 422, "…OCR…"),
        (vec![b'a'; 400_001], 413, "…400000 characters…"),
        ("字".repeat(900_000).into_bytes(), 413, "…400000 characters…"),
        ([PNG, &vec![0; 5 << 20]].concat(), 413, "…5 MB…"),
    ] {
        check(refusal(uploading(&server, "a", "f", &content)).await, json!({ "status": status, "detail": detail }));
    }
    let file = upload(&server, "a", "a", b"a").await;
    check(server.chat("a").refused(send("Hi", &[&file; 11])).await, json!({ "status": 413 }));
    let unknown = json!({ "id": "0", "name": "b.txt" });
    check(server.chat("a").refused(send("Hi", &[&unknown])).await, json!({ "status": 422, "detail": "…b.txt…" }));
    server.assert_quiet();
}

#[tokio::test]
async fn no_file_is_served_as_a_page() {
    let server = Server::start([]).await;
    for (name, content, media_type) in [
        ("a.html", b"<script>alert(1)</script>".to_vec(), "text/plain; charset=utf-8"),
        ("a.svg", b"<svg xmlns='http://www.w3.org/2000/svg'/>".to_vec(), "text/plain; charset=utf-8"),
        ("b.html", PNG.to_vec(), "image/png"),
        ("a.pdf", pdf("A"), "application/octet-stream"),
    ] {
        let response = fetch(&server, &upload(&server, "a", name, &content).await).await;
        let header = |name: &str| response.headers()[name].to_str().unwrap();
        assert_eq!((header("content-type"), header("x-content-type-options")), (media_type, "nosniff"));
        assert!(header("content-security-policy").ends_with("sandbox"));
    }
}

#[tokio::test]
async fn a_refused_image_does_not_fail_the_next_message() {
    let server = Server::start([]).await;
    let (mut chat, image) = (server.chat("a"), upload(&server, "a", "a.png", PNG).await);
    chat.command(send("Look", &[&image])).await;
    server.step().await.fail(ModelError::Lasting("No images.".into()));
    chat.done().await;
    chat.send("Never mind").await;
    let step = server.step().await;
    assert_eq!(images(&step), 0);
    check(step.last(), json!("…\"a.png\" was attached, but…"));
}

#[tokio::test]
async fn a_file_goes_with_the_conversation_that_sent_it() {
    let server = Server::start([]).await;
    // A draft outlives a reload, after which a new conversation has another id.
    let (mut chat, file) = (server.chat("a"), upload(&server, "before-reload", "a.txt", b"secret").await);
    let body = json!({ "sessionId": "a", "message": "Read", "attachments": [file] });
    server.post("/chat/stream", &body).send().await.unwrap();
    server.step().await.say("Done").end();
    chat.done().await;
    assert_eq!(fetch(&server, &file).await.status(), 200);
    let export = server.get("/api/conversations/a/export/markdown").send().await.unwrap();
    assert!(export.text().await.unwrap().contains("Read\n\nA file:\n\n    a.txt\n    /api/files/"));
    chat.command(json!({ "type": "file", "change": { "deleted": true } })).await;
    chat.command(json!({ "type": "erase" })).await;
    assert_eq!(fetch(&server, &file).await.status(), 404);
}
