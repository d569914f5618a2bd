//! Masks a reply's text, reasoning and arguments as they stream into the log.

use super::admission::Draft;
use super::run::Run;
use super::veil::Veil;
use crate::conversation::CLIENT_TOOL;
use crate::model::UI_TOOL;
use crate::protocol::Body;
use crate::tools::{ArgumentStream, TextStream};

pub(super) struct Relay<'a> {
    run: &'a Run,
    answer: TextStream,
    reasoning: TextStream,
    calls: Vec<(Draft, String, ArgumentStream)>,
}

impl<'a> Relay<'a> {
    pub(super) fn new(run: &'a Run, veil: &Veil) -> Self {
        Self { run, answer: veil.all.prose(), reasoning: veil.all.prose(), calls: Vec::new() }
    }

    /// Goes on with a veil that knows more values. What was held back may still grow into one.
    pub(super) fn mask_by(&mut self, veil: &Veil) {
        let (reasoning, answer) = (self.reasoning.finish(), self.answer.finish());
        (self.reasoning, self.answer) = (veil.all.prose(), veil.all.prose());
        let (reasoning, answer) = (self.reasoning.push(reasoning), self.answer.push(answer));
        self.write(reasoning, answer);
    }

    pub(super) fn say(&mut self, content: String) {
        let (held, content) = (self.reasoning.finish(), self.answer.push(content));
        self.write(held, content);
    }

    pub(super) fn think(&mut self, content: String) {
        let content = self.reasoning.push(content);
        self.write(content, String::new());
    }

    /// Shows what was held back in case it grew into a masked value.
    pub(super) fn flush(&mut self) {
        let (reasoning, answer) = (self.reasoning.finish(), self.answer.finish());
        self.write(reasoning, answer);
    }

    fn write(&self, reasoning: String, answer: String) {
        if !reasoning.is_empty() {
            self.run.append(Body::Reasoning { content: reasoning });
        }
        if !answer.is_empty() {
            self.run.append(Body::TextDelta { content: answer });
        }
    }

    pub(super) fn begin_call(&mut self, name: String, veil: &Veil) {
        self.flush();
        let draft = if self.run.loan().offers(&name) {
            self.run.begin_foreign_call(name, CLIENT_TOOL)
        } else {
            let tool = self.run.agent.0.tools.by_name(&name).filter(|tool| !tool.spec().for_flows_only);
            self.run.begin_call(name, tool)
        };
        self.calls.push((draft, String::new(), veil.all.arguments()));
    }

    pub(super) fn add_arguments(&mut self, call: usize, text: String) {
        let Some((draft, arguments, masked)) = self.calls.get_mut(call) else { return };
        arguments.push_str(&text);
        // Components appear whole.
        let content = if draft.name == UI_TOOL { String::new() } else { masked.push(text) };
        if !content.is_empty() {
            self.run.append(Body::ArgumentsDelta { call_id: draft.id.clone(), content });
        }
    }

    /// Ends a whole reply, and gives its calls, each with the text of its arguments.
    pub(super) fn finish(mut self) -> Vec<(Draft, String)> {
        self.flush();
        self.calls.into_iter().map(|(draft, text, _)| (draft, text)).collect()
    }
}
