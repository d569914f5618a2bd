use serde_json::{Value, json};

use super::recording::own_parts;
use super::*;
use crate::conversation::tests::logs::{fold, samples};
use crate::protocol::{CallStatus, Event};

/// Records the first turn of a log, given as times and bodies. Also gives how many events that took.
fn record(log: Vec<(i64, Value)>) -> (Recording, usize) {
    let event = |(index, (at, mut body)): (usize, (i64, Value))| {
        (body["seq"], body["at"], body["run_id"]) = (json!(index + 1), json!(at), json!("r"));
        serde_json::from_value::<Event>(body).unwrap()
    };
    let events: Vec<_> = [(0, asks())].into_iter().chain(log).enumerate().map(event).collect();
    let mut recording = Recording::new(fold(&events).turns.remove(0));
    let read = events.into_iter().take_while(|event| recording.take(event.clone())).count();
    (recording, read)
}

fn report(log: Vec<(i64, Value)>) -> Report {
    let price = Price { input: 2.0, output: 10.0, cached_input: Some(0.5) };
    record(log).0.report(&[("m".to_owned(), price)].into(), 0, 9000)
}

fn asks() -> Value {
    json!({ "type": "user_message", "content": "Hi", "parent": null })
}

fn step() -> Value {
    json!({ "type": "step_started", "model": "m", "prompt": "p", "tools": "t", "fullness": { "estimate": 1 } })
}

fn says(content: &str) -> Value {
    json!({ "type": "text_delta", "content": content })
}

fn finished(answered: bool) -> Value {
    let usage = json!({ "input_tokens": 3000, "output_tokens": 100, "cached_tokens": 2000 });
    json!({ "type": "step_finished", "answered": answered, "usage": usage })
}

fn status(status: &str, message: Option<&str>) -> Value {
    json!({ "type": "tool_status", "call_id": "c", "status": status, "message": message })
}

fn done(status: &str) -> Value {
    json!({ "type": "done", "status": status })
}

/// A request that makes one call, whole at 200 ms, and then the rest.
fn calling(rest: impl IntoIterator<Item = (i64, Value)>) -> Vec<(i64, Value)> {
    let named = json!({ "type": "call_started", "call_id": "c", "name": "look", "tool": "look", "title": "Look" });
    let whole = json!({ "type": "function_call", "call_id": "c", "name": "look", "arguments": { "key": 1 } });
    [(0, step()), (100, named), (200, whole), (200, finished(false))].into_iter().chain(rest).collect()
}

fn fact<'a>(facts: &'a [(String, String)], name: &str) -> &'a str {
    facts.iter().find(|fact| fact.0 == name).map_or("", |fact| &fact.1)
}

fn phases(row: &Row) -> Vec<String> {
    row.bars.iter().map(|bar| format!("{} {}", bar.label, bar.time)).collect()
}

fn names(report: &Report) -> Vec<&str> {
    report.rows.iter().map(|row| row.name.as_str()).collect()
}

fn found(recording: &Recording, row: usize, side: Side) -> Value {
    let Some(Lookup::Found(exchange)) = recording.look_up(row, side) else { panic!("it is in the events") };
    exchange
        .blocks
        .iter()
        .map(|block| json!([block.label, block.value]))
        .chain(exchange.note.map(Value::from))
        .collect()
}

#[test]
fn a_request_is_timed_counted_and_priced() {
    let thinks = json!({ "type": "reasoning", "content": "Hm" });
    let report =
        report(vec![(0, step()), (500, thinks), (1500, says("A")), (2500, finished(true)), (2500, done("completed"))]);
    let row = &report.rows[0];
    assert_eq!(row.cells, ["500 ms", "50", "3,000", "100", "$0.0040", "2.5 s"]);
    assert_eq!(phases(row), ["Waiting for the model 500 ms", "Reasoning 1.0 s", "Writing 1.0 s"]);
    assert_eq!((&*row.bars[1].x, &*row.bars[1].width), ("20.00%", "40.00%"));
    assert_eq!(
        fact(&row.facts, "What followed"),
        "The model made no calls, so its reply was the answer. The run ended."
    );
    assert_eq!(fact(&report.totals, "Tokens in"), "3,000 (2,000 cached)");
    assert!(!report.is_open);
}

#[test]
fn a_failed_attempt_its_wait_and_its_retry_are_three_rows_and_the_cost_is_a_floor() {
    let broke =
        json!({ "type": "step_abandoned", "message": "Dropped", "retry": { "number": 1, "of": 4, "delay_ms": 300 } });
    let log =
        vec![(0, step()), (50, says("Ha")), (100, broke), (400, step()), (500, says("Hi")), (510, finished(true))];
    let report = report(log.clone());
    assert_eq!(names(&report), ["m", "Before retry 1 of 4", "m"]);
    assert_eq!((report.rows[0].status, fact(&report.rows[0].facts, "Error")), (CallStatus::Error, "Dropped"));
    assert_eq!(phases(&report.rows[1]), ["Waiting to retry 300 ms"]);
    assert_eq!(fact(&report.rows[2].facts, "Why"), "The last attempt failed. This is retry 1 of 4.");
    assert_eq!(fact(&report.rows[2].facts, "Tokens a second"), "", "it came all at once");
    assert_eq!(fact(&report.totals, "Cost"), "At least $0.0040");
    assert_eq!(found(&record(log).0, 0, Side::Received), json!([["Text", "Ha"]]));
}

#[test]
fn an_hour_of_waiting_for_approval_leaves_room_for_the_work() {
    let hour = 3_600_000;
    let report = report(calling([
        (200, status("awaiting_approval", None)),
        (200, done("waiting")),
        (hour + 200, json!({ "type": "run_resumed" })),
        (hour + 200, status("running", None)),
        (hour + 800, status("success", None)),
        (hour + 800, done("completed")),
    ]));
    assert_eq!(names(&report), ["m", "Look", "The person"]);
    assert_eq!(phases(&report.rows[1])[2..], ["Waiting for approval 1 h 0 min", "Running 600 ms"]);
    let running = &report.rows[1].bars[3];
    assert_eq!((&*running.x, &*running.width, report.is_squeezed), ("40.00%", "60.00%", true));
    assert_eq!(report.ticks, ["0 ms", "15 min 0 s", "1 h 0 min", "1 h 0 min"]);
}

#[test]
fn a_tool_s_retries_a_person_s_retry_and_a_cache_hit_show() {
    let log = calling([
        (200, status("running", None)),
        (300, status("running", Some("Trying again (1 of 2). Down"))),
        (700, status("error", Some("Down"))),
        (700, done("completed")),
        (800, json!({ "type": "run_resumed" })),
        (800, json!({ "type": "call_retried", "call_id": "c" })),
        (800, status("running", None)),
        (801, json!({ "type": "tool_result", "call_id": "c", "result": 7 })),
        (801, status("success", Some("Cached result from 3 s ago."))),
    ]);
    let (report, (recording, _)) = (report(log.clone()), record(log));
    assert_eq!(names(&report), ["m", "Look", "The person", "Look"]);
    assert_eq!(phases(&report.rows[1])[2..], ["Running 100 ms", "Trying again 400 ms"]);
    assert_eq!(report.rows[3].label.as_deref(), Some("Cached"));
    assert_eq!(found(&recording, 1, Side::Received), json!([["Message", "Down"]]));
    assert_eq!(found(&recording, 3, Side::Received)[1], json!(["Result", 7]));
    assert_eq!(found(&recording, 3, Side::Sent), json!([["Arguments", { "key": 1 }]]));
    assert!(recording.look_up(2, Side::Sent).is_none() && recording.look_up(4, Side::Sent).is_none());
}

#[test]
fn what_is_under_way_is_drawn_up_to_now_and_stop_cancels_it() {
    let live = report(vec![(0, step()), (1000, says("A"))]);
    assert_eq!((live.is_open, phases(&live.rows[0])[1].as_str()), (true, "Writing 8.0 s"));
    let cut = json!({ "type": "step_finished" });
    let stopped = report(vec![(0, step()), (1000, says("A")), (1200, cut), (1200, done("cancelled"))]);
    assert_eq!((stopped.is_open, stopped.rows[0].status), (false, CallStatus::Cancelled));
    assert_eq!(fact(&stopped.rows[0].facts, "What followed"), "The person pressed Stop.");
}

#[test]
fn a_clock_that_goes_back_gives_no_negative_time() {
    let report = report(vec![(-50, step()), (-900, says("A")), (-2000, finished(true)), (-2000, done("completed"))]);
    let shown = json!([report.rows, report.totals, report.ticks]).to_string();
    assert!(!shown.contains("\"-") && !shown.contains("NaN"), "{shown}");
}

#[test]
fn reading_ends_at_the_next_turn_unless_a_call_is_in_the_background() {
    let later = || [(300, done("completed")), (400, json!({ "type": "run_started" })), (400, asks()), (400, step())];
    let (recording, read) = record(calling(later()));
    assert_eq!((recording.events.len(), read), (6, 7));

    let away = [(200, status("running", None)), (200, json!({ "type": "call_backgrounded", "call_id": "c" }))];
    let back = [(900, status("success", None)), (950, says("Later"))];
    let report = report(calling(away.into_iter().chain(later()).chain(back)));
    assert_eq!((names(&report), fact(&report.totals, "Time")), (vec!["m", "Look"], "900 ms"));
}

#[test]
fn a_turn_that_is_taken_up_again_after_another_branch_is_read_to_its_end() {
    let branched =
        |tip: Option<u64>| json!({ "type": "branched", "tip": tip, "beside": null, "doubted": [], "fit": {} });
    let first = [(0, step()), (10, json!({ "type": "step_abandoned", "message": "No" })), (10, done("failed"))];
    let other = [(20, branched(None)), (20, asks()), (20, step()), (30, says("Other")), (30, done("completed"))];
    let again = [(40, branched(Some(1))), (50, json!({ "type": "run_resumed" })), (50, step()), (60, says("Ours"))];
    let log: Vec<_> = first.into_iter().chain(other).chain(again).collect();
    assert_eq!(names(&report(log.clone())), ["m", "The person", "m"]);
    assert_eq!(found(&record(log).0, 2, Side::Received), json!([["Text", "Ours"]]));
}

#[test]
fn a_stage_s_request_nests_in_it_and_names_its_copies() {
    let stage = |status| json!({ "type": "progress", "agent": "Risks", "step": 1, "total_steps": 2, "status": status });
    let log = vec![
        (0, json!({ "type": "flow_entered", "flow": "plan", "entry": { "start": "Hi" } })),
        (0, stage("running")),
        (0, json!({ "type": "step_started", "model": "m", "prompt": "p", "tools": "t", "messages": "in" })),
        (90, json!({ "type": "step_finished", "text": "out" })),
        (90, stage("completed")),
        (95, json!({ "type": "flow_stepped", "position": null })),
        (95, done("completed")),
    ];
    let (report, (recording, _)) = (report(log.clone()), record(log));
    let rows: Vec<_> = report.rows.iter().map(|row| (&*row.name, row.depth, row.status)).collect();
    assert_eq!(rows, [("plan", 0), ("Risks", 1), ("m", 2)].map(|(name, depth)| (name, depth, CallStatus::Success)));
    assert!(
        matches!(recording.look_up(2, Side::Sent), Some(Lookup::Request { messages: Some(hash), .. }) if hash == "in")
    );
    assert!(matches!(recording.look_up(2, Side::Received), Some(Lookup::Reply { text, .. }) if text == "out"));
}

#[test]
fn a_filter_wants_every_word_and_none_with_a_minus() {
    let lines = record(calling([(200, status("running", None)), (300, status("success", None))])).0.lines(0);
    let passing =
        |typed| lines.iter().filter(|line| Filter::new(typed).passes(line)).map(|it| it.seq).collect::<Vec<_>>();
    assert_eq!((passing("TOOL_status -running"), passing("look key"), passing(" - ").len()), (vec![7], vec![4], 7));
    assert_eq!(lines[5].gist(), ("tool_status", r#""call_id":"c","status":"running""#));
}

#[test]
fn a_price_must_be_a_sum_of_money() {
    assert_eq!(toml::from_str("input = 1\noutput = 2.5"), Ok(Price { input: 1.0, output: 2.5, cached_input: None }));
    for bad in ["input = -1\noutput = 1", "input = nan\noutput = 1", "input = 1\noutput = 1\ncached_input = inf"] {
        assert!(toml::from_str::<Price>(bad).unwrap_err().message().contains("from 0 up"), "{bad}");
    }
}

#[test]
fn any_turn_of_a_random_log_replays_to_the_calls_and_the_ending_that_it_has() {
    for log in samples(16) {
        for turn in fold(&log).turns {
            let mut recording = Recording::new(turn.clone());
            log[turn.id as usize - 1..].iter().all(|event| recording.take(event.clone()));
            let replayed = recording.state_at(u64::MAX).turns.remove(0);
            assert_eq!(Vec::from_iter(replayed.calls()), Vec::from_iter(turn.calls()));
            assert_eq!((own_parts(&replayed), &replayed.ending), (own_parts(&turn), &turn.ending));
            let rows = recording.report(&Prices::new(), 0, 0).rows;
            for (index, row) in rows.iter().enumerate() {
                assert_eq!(recording.look_up(index, Side::Received).is_some(), row.has_exchange);
            }
        }
    }
}
