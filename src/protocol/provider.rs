//! The kinds of model that Glassbox can use, and the services that it knows the addresses of.

use serde::{Deserialize, Serialize};

/// How Glassbox talks to a model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Provider {
    /// OpenAI's Responses API.
    Openai,
    /// Chat Completions, which most servers speak.
    OpenaiCompatible,
    /// Anthropic's Messages API.
    Anthropic,
    /// Google's Gemini API.
    Gemini,
    /// A `llama-server` that Glassbox runs itself.
    LlamaCpp,
    /// An agent that speaks AG-UI, and runs tools of its own.
    AgUi,
}

/// A service that Glassbox knows.
#[derive(Debug, PartialEq)]
pub struct Preset {
    /// What comes before the slash in `--model`.
    pub id: &'static str,
    /// Its name.
    pub title: &'static str,
    /// The API that it speaks.
    pub provider: Provider,
    /// Its usual address, if it has one.
    pub base_url: &'static str,
    /// The variables that usually hold its key. None if it needs no key.
    pub key_variables: &'static [&'static str],
}

impl Preset {
    /// The model to try on this computer: small enough for a laptop, and reliable with tools.
    pub const SUGGESTED: &str = "unsloth/Qwen3.5-4B-GGUF:Q4_K_M";

    /// All of them. A provider's own comes before others that speak its API.
    #[rustfmt::skip]
    pub const ALL: &[Self] = &[
        Self::new("openai", "OpenAI", Provider::Openai, "https://api.openai.com/v1", &["OPENAI_API_KEY"]),
        Self::new("anthropic", "Anthropic", Provider::Anthropic, "https://api.anthropic.com/v1", &["ANTHROPIC_API_KEY"]),
        Self::new("gemini", "Gemini", Provider::Gemini, "https://generativelanguage.googleapis.com/v1beta", &["GEMINI_API_KEY", "GOOGLE_API_KEY"]),
        Self::new("deepseek", "DeepSeek", Provider::OpenaiCompatible, "https://api.deepseek.com/v1", &["DEEPSEEK_API_KEY"]),
        Self::new("qwen", "Qwen", Provider::OpenaiCompatible, "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", &["DASHSCOPE_API_KEY"]),
        Self::new("openrouter", "OpenRouter", Provider::OpenaiCompatible, "https://openrouter.ai/api/v1", &["OPENROUTER_API_KEY"]),
        Self::new("ollama", "Ollama", Provider::OpenaiCompatible, "http://127.0.0.1:11434/v1", &[]),
        Self::new("lm-studio", "LM Studio", Provider::OpenaiCompatible, "http://127.0.0.1:1234/v1", &[]),
        Self::new("vllm", "vLLM", Provider::OpenaiCompatible, "http://127.0.0.1:8000/v1", &[]),
        Self::new("llama-server", "llama.cpp server", Provider::OpenaiCompatible, "http://127.0.0.1:8080/v1", &[]),
        Self::new("llama-cpp", "llama.cpp, run by Glassbox", Provider::LlamaCpp, "", &[]),
        Self::new("ag-ui", "An AG-UI agent", Provider::AgUi, "", &[]),
    ];

    const fn new(
        id: &'static str,
        title: &'static str,
        provider: Provider,
        base_url: &'static str,
        key_variables: &'static [&'static str],
    ) -> Self {
        Self { id, title, provider, base_url, key_variables }
    }
}
