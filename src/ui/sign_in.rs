//! The pages of Glassbox's own sign-in. They are plain forms, which the server alone renders.

use leptos::prelude::*;

use super::base::under_base;
use super::icon::Icon;
use super::locale::{page_language, t};
use super::{Theme, Viewer};
use crate::protocol::Problem;

pub(crate) fn document(title: &str, theme: Theme, problem: Option<Problem>, content: AnyView) -> impl IntoView + use<> {
    view! {
        <!DOCTYPE html>
        <html lang=page_language().tag() class="gb-page" data-theme=theme.name()>
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <title>{format!("{} · Glassbox", t(title))}</title>
                <link rel="icon" href=under_base("/favicon.svg") />
                <link rel="stylesheet" href=under_base("/glassbox.css") />
            </head>
            <body>
                <main class="gb gb-entry">
                    <div class="gb-brand"><Icon icon=icondata_lu::LuBox /> "Glassbox"</div>
                    <h1>{t(title)}</h1>
                    {problem.map(|problem| view! { <p class="gb-banner" role="alert">{t(problem.detail)}</p> })}
                    {content}
                </main>
            </body>
        </html>
    }
}

pub(crate) fn way_home() -> AnyView {
    view! { <a class="gb-button" data-variant="primary" href=under_base("/")>{t("New conversation")}</a> }.into_any()
}

pub(crate) fn form(name: String, next: String, provider: Option<String>) -> AnyView {
    let (has_name, has_provider) = (!name.is_empty(), provider.is_some());
    let query = url::form_urlencoded::Serializer::new(String::new()).append_pair("next", &next).finish();
    // A link, since the page's policy lets no form lead to another site.
    let provider = provider.map(|title| {
        view! {
            <a class="gb-button" data-variant="primary" href=under_base(&format!("/sign-in/oidc?{query}"))>
                {t(format!("Continue with {title}"))}
            </a>
            <p class="gb-entry-or">{t("or with a password")}</p>
        }
    });
    view! {
        {provider}
        <form method="post" action=under_base("/sign-in")>
            <input type="hidden" name="next" value=next />
            {name_field(name, true, !has_name && !has_provider)}
            <label>
                {t("Password")}
                <input class="gb-input" type="password" name="password" autocomplete="current-password" required autofocus=has_name />
            </label>
            <button class="gb-button" data-variant=(!has_provider).then_some("primary")>{t("Sign in")}</button>
        </form>
        <p>{t("No password, or forgotten it? An administrator can give you a link.")}</p>
    }
    .into_any()
}

pub(crate) fn link(code: String, name: String, chooses_name: bool, shortest: usize) -> AnyView {
    let first = "You are the first administrator. The conversations that are here already become yours.";
    view! {
        <p>{t(if chooses_name { first } else { "You will sign in with it from now on. This link works once." })}</p>
        <form method="post" action=under_base("/sign-in/link")>
            <input type="hidden" name="code" value=code />
            {name_field(name, chooses_name, chooses_name)}
            <label>
                {t(format!("New password, of {shortest} characters or more"))}
                <input class="gb-input" type="password" name="password" autocomplete="new-password" minlength=shortest required autofocus=!chooses_name />
            </label>
            <button class="gb-button" data-variant="primary">{t("Save and sign in")}</button>
        </form>
    }
    .into_any()
}

pub(crate) fn way_back() -> AnyView {
    view! { <a class="gb-button" href=under_base("/sign-in")>{t("Sign in")}</a> }.into_any()
}

/// Each token is its name and the day when it was made.
pub(crate) fn account(viewer: Viewer, tokens: Vec<(String, String)>, created: Option<String>) -> AnyView {
    let created = created.map(|token| {
        view! {
            <div class="gb-entry-secret" role="status">
                {t("Copy this token now. It is not shown again.")}
                <code>{token}</code>
            </div>
        }
    });
    let row = |(name, day): (String, String)| {
        view! {
            <li>
                <form class="gb-entry-row" method="post" action=under_base("/account")>
                    <span>{name.clone()} <small>{day}</small></span>
                    <button class="gb-button" name="revoke" value=name.clone() aria-label=t(format!("Revoke “{name}”"))>{t("Revoke")}</button>
                </form>
            </li>
        }
    };
    view! {
        <form class="gb-entry-row" method="post" action=under_base("/sign-out")>
            <span>{viewer.name} <small>{viewer.is_administrator.then(|| t("Administrator"))}</small></span>
            <button class="gb-button">{t("Sign out")}</button>
        </form>
        <h2>{t("API tokens")}</h2>
        <p>{t("A script that has a token acts as you, until you revoke it.")}</p>
        {created}
        <ul hidden=tokens.is_empty()>{tokens.clone().into_iter().map(row).collect_view()}</ul>
        <form class="gb-entry-row" method="post" action=under_base("/account")>
            <label>
                {t("Name of a new token")}
                <input class="gb-input" name="create" maxlength="60" autocomplete="off" required />
            </label>
            <button class="gb-button" data-variant="primary">{t("Create")}</button>
        </form>
        <a class="gb-back" href=under_base("/")><Icon icon=icondata_lu::LuArrowLeft /> {t("Back to the conversations")}</a>
    }
    .into_any()
}

fn name_field(name: String, is_editable: bool, autofocus: bool) -> impl IntoView {
    view! {
        <label>
            {t("Name or email address")}
            <input class="gb-input" name="name" value=name autocomplete="username" autocapitalize="none" spellcheck="false" required readonly=!is_editable autofocus=autofocus />
        </label>
    }
}
