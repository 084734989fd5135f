//! The weather, from Open-Meteo, which needs no key.

use chrono::NaiveDate;
use reqwest::Method;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::clock::day_in_words;
use crate::error::{Result, invalid};
use crate::http::{self, Endpoint, Kind};
use crate::output::Written;
use crate::settings::Units;
use crate::text::{one_line, spaced_words};
use crate::tool::{Area, Call, Deed, Entry, Tool};
use crate::{Output, Services};

const SERVICE: &str = "Open-Meteo";

pub(crate) const AREA: Area = Area {
    name: "weather",
    cues: "weather, forecast, rain, snow, sunny, umbrella, temperature, degrees, windy, storm, \
           how hot, how cold, how warm, be hot, be cold, be warm, outside$, jacket, coat$",
    lacks: |_| None,
    tools: &[Entry::of::<Weather>()],
};

/// `results` is left out when there are none.
#[derive(Deserialize)]
struct Places {
    #[serde(default)]
    results: Vec<Place>,
}

#[derive(Deserialize)]
struct Place {
    name: String,
    latitude: f64,
    longitude: f64,
    admin1: Option<String>,
    country: Option<String>,
    country_code: Option<String>,
}

#[derive(Deserialize)]
struct Forecast {
    current: Current,
    daily: Daily,
}

#[derive(Deserialize)]
struct Current {
    temperature_2m: Option<f64>,
    weather_code: Option<u8>,
    wind_speed_10m: Option<f64>,
}

#[derive(Deserialize)]
struct Daily {
    time: Vec<NaiveDate>,
    weather_code: Vec<Option<u8>>,
    temperature_2m_min: Vec<Option<f64>>,
    temperature_2m_max: Vec<Option<f64>>,
    precipitation_probability_max: Vec<Option<f64>>,
}

async fn get<T: DeserializeOwned>(services: &Services, from: &Endpoint, query: Value) -> Result<T> {
    let request = services
        .http
        .request(Method::GET, from)
        .await?
        .query(&query);
    let reply = http::send(SERVICE, Kind::Read, request).await?;
    reply.accepted(SERVICE, "/reason")?.json(SERVICE)
}

/// The service knows only names, so the region of "Paris, Texas" chooses among its answers.
/// An abbreviation that it does not use chooses none, and the report names the place it took.
async fn locate(services: &Services, written: &str) -> Result<Place> {
    let (name, region) = written.split_once(',').unwrap_or((written, ""));
    let query = json!({"name": name.trim(), "count": 10});
    let Places { results } = get(services, &services.settings.endpoints.geocoding, query).await?;
    let region = spaced_words(region);
    let fit = |place: &Place| {
        let names = [&place.admin1, &place.country, &place.country_code]
            .into_iter()
            .flatten();
        names
            .filter(|name| region.contains(&spaced_words(name)))
            .count()
    };
    // Of equals `max_by_key` takes the last, and the service lists the likeliest first.
    let best = results.into_iter().rev().max_by_key(fit);
    best.ok_or_else(|| invalid(format!("no place is called {written}")))
}

/// The weather now, and then a line a day.
pub(crate) async fn report(services: &Services, place: &str, days: u8) -> Result<Vec<String>> {
    services.may_read(AREA.name)?;
    let place = locate(services, place).await?;
    let (temperature_unit, degrees, wind_unit, speed) = match services.settings.units {
        Units::Metric => ("celsius", "°C", "kmh", "km/h"),
        Units::Imperial => ("fahrenheit", "°F", "mph", "mph"),
    };
    let query = json!({
        "latitude": place.latitude,
        "longitude": place.longitude,
        "current": "temperature_2m,weather_code,wind_speed_10m",
        "daily": "weather_code,temperature_2m_min,temperature_2m_max,precipitation_probability_max",
        "timezone": "auto",
        "forecast_days": days,
        "temperature_unit": temperature_unit,
        "wind_speed_unit": wind_unit,
    });
    let Forecast { current, daily } =
        get(services, &services.settings.endpoints.forecast, query).await?;
    let whole =
        |value: Option<f64>| value.map_or("?".to_owned(), |it| (it.round() as i64).to_string());
    let names: Vec<_> = [Some(place.name), place.admin1, place.country]
        .into_iter()
        .flatten()
        .collect();
    let mut lines = vec![format!(
        "Now in {}: {}, {}{degrees}, wind {} {speed} (from {SERVICE})",
        one_line(&names.join(", ")),
        sky(current.weather_code),
        whole(current.temperature_2m),
        whole(current.wind_speed_10m),
    )];
    for (index, day) in daily.time.iter().enumerate() {
        let of_the_day = |values: &[Option<f64>]| whole(values.get(index).copied().flatten());
        lines.push(format!(
            "{}: {}, {} to {}{degrees}, {}% chance of rain or snow",
            day_in_words(*day),
            sky(daily.weather_code.get(index).copied().flatten()),
            of_the_day(&daily.temperature_2m_min),
            of_the_day(&daily.temperature_2m_max),
            of_the_day(&daily.precipitation_probability_max),
        ));
    }
    Ok(lines)
}

/// WMO weather codes.
fn sky(code: Option<u8>) -> &'static str {
    match code {
        Some(0) => "clear",
        Some(1) => "mainly clear",
        Some(2) => "partly cloudy",
        Some(3) => "overcast",
        Some(45 | 48) => "fog",
        Some(51..=55) => "drizzle",
        Some(56 | 57 | 66 | 67) => "freezing rain",
        Some(61 | 63) => "rain",
        Some(65 | 82) => "heavy rain",
        Some(71..=77 | 85 | 86) => "snow",
        Some(80 | 81) => "showers",
        Some(95..=99) => "thunderstorms",
        _ => "sky unknown",
    }
}

#[derive(Deserialize, JsonSchema)]
struct Weather {
    /// A town, as "Paris" or "Paris, Texas". Leave it out for the user's own.
    place: Option<String>,
    /// 1 to 14, from today; 3 by default.
    days: Option<u8>,
}

#[derive(Serialize, Deserialize)]
struct Asking {
    place: String,
    days: u8,
}

impl Tool for Weather {
    const NAME: &'static str = "weather";
    const DEED: Deed = Deed::Looked;
    const ABOUT: &'static str = "Get the weather now and for the next days.";
    type Plan = Asking;

    async fn prepare(self, services: &Services) -> Result<Call<Asking>> {
        let place = self.place.or_else(|| services.settings.place.clone());
        let place = place.ok_or_else(|| {
            invalid(
                "ask the user for a town; they can also set `place` under [tools] in config.toml",
            )
        })?;
        let days = self.days.unwrap_or(3).clamp(1, 14);
        let call = Call::new(
            "look up the weather",
            Asking {
                place: place.clone(),
                days,
            },
        );
        Ok(call
            .outbound(services.settings.endpoints.geocoding.host())
            .detail("Place", place))
    }

    async fn run(plan: Asking, services: &Services) -> Result<Output> {
        Ok(Output::by_anyone(
            report(services, &plan.place, plan.days).await?.join("\n"),
        ))
    }
}
