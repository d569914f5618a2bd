//! The card for `get_weather`'s result.

use leptos::prelude::*;
use serde_json::Value;

use crate::ui::erase::Erase;
use crate::ui::icon::Icon;
use crate::ui::locale::t;

pub(super) fn card(weather: &Value) -> Option<AnyView> {
    let text = |key: &str| weather[key].as_str();
    let rounded = |key: &str| weather[key].as_f64().map(|number| number.round() as i64);
    let temperature = format!("{}{}", rounded("temperature")?, text("unit")?);
    let mut place: Vec<_> = ["city", "region", "country"].into_iter().filter_map(text).collect();
    place.dedup();
    let condition: Vec<_> = ["condition", "date"].into_iter().filter_map(text).map(t).collect();
    let facts = [
        ("High", "high", "°"),
        ("Low", "low", "°"),
        ("Feels like", "feels_like", "°"),
        ("Humidity", "humidity", "%"),
        ("Wind", "wind_kmh", " km/h"),
        ("Rain", "precipitation_chance", "%"),
    ];
    let fact = |(label, key, unit): (&'static str, _, _)| {
        Some(view! { <div><dt>{t(label)}</dt><dd>{format!("{}{unit}", rounded(key)?)}</dd></div> })
    };
    let card = view! {
        <div class="gb-weather">
            <div class="gb-weather-now">
                <Icon icon=sky(rounded("code").unwrap_or(-1)) />
                <strong>{temperature}</strong>
                <p>{place.join(", ")} <span>{condition.join(" · ")}</span></p>
            </div>
            <dl>{facts.into_iter().filter_map(fact).collect_view()}</dl>
        </div>
    };
    Some(card.erase())
}

/// The icon for a WMO weather code.
fn sky(code: i64) -> icondata_core::Icon {
    use icondata_lu::*;
    match code {
        0 | 1 => LuSun,
        2 => LuCloudSun,
        45 | 48 => LuCloudFog,
        51..=57 => LuCloudDrizzle,
        61..=67 | 80..=82 => LuCloudRain,
        71..=77 | 85 | 86 => LuCloudSnow,
        95..=99 => LuCloudLightning,
        _ => LuCloud,
    }
}
