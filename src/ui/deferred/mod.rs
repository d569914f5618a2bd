//! What a chat doesn't need in order to open. The binary's page fetches each of these modules when it first does.
//!
//! `build.rs` moves whatever only a module reaches into a file of its own, so reach them through here alone.

#[cfg(feature = "page")]
mod fetched;
#[cfg(not(feature = "page"))]
mod linked;

use std::sync::Arc;

use leptos::prelude::*;
use serde_json::Value;

#[cfg(feature = "page")]
use self::fetched::Deferred;
#[cfg(feature = "page")]
pub(crate) use self::fetched::fetch_rendered;
#[cfg(not(feature = "page"))]
use self::linked::Deferred;
#[cfg(feature = "bundle")]
pub(crate) use self::linked::Rendered;
use super::live::Live;
use super::route::Router;
use super::streaming_text::renderer::{self, Renderer};
use super::{asking, call, inspector, models, tools};
use crate::conversation::{Call, Shown};
use crate::protocol::{Component, ComponentState, ConversationId, Seq};

macro_rules! modules {
    ($($module:ident { $($name:ident: $kind:ty = $value:expr;)* })*) => {
        $($(
            #[cfg(not(feature = "page"))]
            pub(super) static $name: Deferred<$kind> = Deferred::new(stringify!($module), $value);
            #[cfg(feature = "page")]
            #[allow(non_snake_case)]
            pub(super) static $name: Deferred<$kind> = {
                #[leptos::wasm_split::wasm_split($module, wasm_split_path = leptos::wasm_split, fallible)]
                fn $name() -> Result<$kind, leptos::wasm_split::SplitLoaderError> {
                    Ok($value)
                }
                Deferred::new(|| Box::pin($name()))
            };
        )*)*

        #[cfg(feature = "page")]
        async fn fetch(module: String) {
            $(if module == stringify!($module) {
                $($name.fetch().await;)*
            })*
        }
    };
}

modules! {
    markdown {
        MARKDOWN: Renderer = renderer::RENDERER;
    }
    calls {
        CALL: fn(Live, Signal<Call>) -> AnyView = call::in_turn;
        JSON: fn(Arc<Value>) -> AnyView = call::json::tree;
    }
    components {
        COMPONENT: fn(Live, Shown, Signal<ComponentState>) -> AnyView = asking::asking;
        RESULT: fn(Component) -> AnyView = asking::closed;
    }
    pages {
        TOOLS: fn(ConversationId, Router) -> AnyView = tools::page;
        MODELS: fn(ConversationId, Router) -> AnyView = models::page;
        INSPECTOR: fn(ConversationId, Seq, Router) -> AnyView = inspector::page;
    }
    chinese {
        CHINESE: &'static str = include_str!("../../../locales/zh.tsv");
    }
}
