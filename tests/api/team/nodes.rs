//! Sign-in on two nodes, with no sticky sessions.

use super::{PASSWORD, cookie, form, own_sign_in, send, use_link};
use crate::harness::{Events, Server, TestDatabase, soon};

#[tokio::test]
#[ignore = "needs scripts/with-postgres"]
async fn a_link_a_session_its_end_and_the_limit_hold_on_every_node() {
    let access = || own_sign_in("attempts_per_minute = 2");
    let one = Server::on(TestDatabase::postgres().await, [], |agent| agent).await.open_to(access()).await;
    let other = one.another_node().await.open_to(access()).await;
    let (here, there) = (one.agent().accounts(), other.agent().accounts());
    let (link, rival) = tokio::join!(here.first_link(), there.first_link());
    let session = cookie(&use_link(&other, &link.unwrap().unwrap(), "ada", PASSWORD).await);
    assert_eq!(use_link(&one, &rival.unwrap().unwrap(), "eve", PASSWORD).await.status(), 410);
    let third = form(&other, "/sign-in", &[("name", "ada"), ("password", PASSWORD)]);
    assert_eq!(send(third).await.status(), 429);

    let events = Events::open(one.get("/api/conversations/a/events").header("cookie", &session)).await;
    send(form(&other, "/sign-out", &[]).header("cookie", &session)).await;
    soon("the other node's stream to end", events.response.text()).await.unwrap();
}
