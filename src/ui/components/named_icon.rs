//! The icons that a component can ask for.

use icondata_lu as lu;
use leptos::prelude::*;

use crate::ui::erase::Erase;
use crate::ui::icon::Icon;

/// A line icon by name, or an emoji. Anything else shows nothing, since an icon only ever decorates a label.
pub(super) fn named_icon(name: Option<String>) -> Option<AnyView> {
    let name = name?;
    if let Some(icon) = find(&name.to_lowercase().replace('-', "_")) {
        return Some(view! { <Icon icon /> }.erase());
    }
    let is_emoji = !name.is_ascii() && name.chars().count() <= 12 && !name.contains(|c: char| c.is_ascii_alphabetic());
    is_emoji.then(|| view! { <span aria-hidden="true">{name}</span> }.erase())
}

fn find(name: &str) -> Option<icondata_core::Icon> {
    Some(match name {
        "alert" => lu::LuTriangleAlert,
        "arrow_left" => lu::LuArrowLeft,
        "arrow_right" => lu::LuArrowRight,
        "book" => lu::LuBookOpen,
        "bug" => lu::LuBug,
        "calendar" => lu::LuCalendar,
        "cart" => lu::LuShoppingCart,
        "chart" => lu::LuChartColumn,
        "check" => lu::LuCheck,
        "clock" => lu::LuClock,
        "cloud" => lu::LuCloud,
        "code" => lu::LuCode,
        "copy" => lu::LuCopy,
        "database" => lu::LuDatabase,
        "download" => lu::LuDownload,
        "edit" => lu::LuPencil,
        "eye" => lu::LuEye,
        "file" => lu::LuFileText,
        "flag" => lu::LuFlag,
        "folder" => lu::LuFolder,
        "gauge" => lu::LuGauge,
        "globe" => lu::LuGlobe,
        "help" => lu::LuCircleHelp,
        "home" => lu::LuHouse,
        "idea" => lu::LuLightbulb,
        "info" => lu::LuInfo,
        "link" => lu::LuLink,
        "list" => lu::LuList,
        "location" => lu::LuMapPin,
        "lock" => lu::LuLock,
        "mail" => lu::LuMail,
        "message" => lu::LuMessageSquare,
        "palette" => lu::LuPalette,
        "play" => lu::LuPlay,
        "plus" => lu::LuPlus,
        "puzzle" => lu::LuPuzzle,
        "refresh" => lu::LuRefreshCw,
        "search" => lu::LuSearch,
        "send" => lu::LuSend,
        "settings" => lu::LuSettings,
        "shield" => lu::LuShield,
        "sparkles" => lu::LuSparkles,
        "star" => lu::LuStar,
        "tag" => lu::LuTag,
        "trash" => lu::LuTrash2,
        "upload" => lu::LuUpload,
        "user" => lu::LuUser,
        "users" => lu::LuUsers,
        "wrench" => lu::LuWrench,
        "x" => lu::LuX,
        "zap" => lu::LuZap,
        _ => return None,
    })
}
