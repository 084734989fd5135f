//! Strict doubles of Tavily and Open-Meteo, on one port.

use axum::response::Response;
use serde_json::{Value, json};

use super::http::{Received, Server, json};

/// The only key that the double knows.
pub const TAVILY_KEY: &str = "tvly-double-key";

/// Tavily finds nothing for a query with "nothing" in it, and cannot read a URL with "missing".
/// Open-Meteo knows two towns called Paris.
pub struct Web(Server);

impl Web {
    /// Starts it.
    pub fn start() -> Self {
        Self(Server::start(|request| {
            match (request.method.as_str(), request.path.as_str()) {
                ("POST", "/search" | "/extract") => tavily(request),
                ("GET", "/v1/search") => geocoding(request),
                ("GET", "/v1/forecast") => forecast(request),
                _ => json(404, json!({})),
            }
        }))
    }

    /// The entries of `[tools.endpoints]` that point here.
    pub fn endpoints(&self) -> Vec<(&'static str, String)> {
        let url = &self.0.url;
        vec![
            ("tavily", url.clone()),
            ("geocoding", format!("{url}/v1/search")),
            ("forecast", format!("{url}/v1/forecast")),
        ]
    }

    /// Every request so far.
    pub fn received(&self) -> Vec<Received> {
        self.0.received()
    }

    /// Makes Tavily (`POST`) or Open-Meteo (`GET`) refuse its next request.
    pub fn fail_next(&self, method: &str, status: u16) {
        let body = json!({"detail": {"error": "refused"}, "error": true, "reason": "refused"});
        self.0.fail_next(method, status, body);
    }
}

fn tavily(request: &Received) -> Response {
    let refuse = |status, why: &str| json(status, json!({"detail": {"error": why}}));
    match (
        request.header("authorization"),
        request.header("x-tavily-access-mode"),
    ) {
        ("", "keyless") => {}
        (key, "") if key == format!("Bearer {TAVILY_KEY}") => {}
        _ => return refuse(401, "Unauthorized: missing or invalid API key."),
    }
    let one_of = |value: &Value, allowed: &[&str]| allowed.iter().any(|it| value == it);
    for (name, value) in request.json.as_object().into_iter().flatten() {
        let valid = match (request.path.as_str(), name.as_str()) {
            ("/search", "query") => value
                .as_str()
                .is_some_and(|it| (1..=400).contains(&it.len())),
            ("/search", "max_results") => value.as_u64().is_some_and(|count| count <= 20),
            ("/search", "topic") => one_of(value, &["general", "news", "finance"]),
            ("/search", "time_range") => one_of(value, &["day", "week", "month", "year"]),
            ("/extract", "urls") => value[0].is_string(),
            _ => false,
        };
        if !valid {
            return refuse(400, &format!("{name} is not valid"));
        }
    }
    let body = match (
        request.json["query"].as_str(),
        request.json["urls"][0].as_str(),
    ) {
        (Some(query), _) if query.contains("nothing") => json!({"answer": null, "results": []}),
        (Some(query), _) => {
            let mut hit = json!({
                "title": format!("About {query}"),
                "url": "https://pages.example/wiki/Tide_(sea)",
                "content": "High water is at noon.\nAsk harbour@pages.example for more.",
                "raw_content": null,
                "score": 0.9,
            });
            if request.json["topic"] == "news" {
                hit["published_date"] = "Mon, 08 Mar 2027 09:00:00 GMT".into();
            }
            json!({"answer": null, "results": [hit]})
        }
        (_, Some(url)) if url.contains("missing") => {
            json!({"results": [], "failed_results": [{"url": url, "error": "Failed to fetch url"}]})
        }
        (_, Some(url)) => {
            let page = format!(
                "# Tides\n\n{}The end.",
                "The sea comes and goes.\n".repeat(600)
            );
            json!({"results": [{"url": url, "raw_content": page}], "failed_results": []})
        }
        (None, None) => return refuse(400, "a query or urls are required"),
    };
    json(200, body)
}

fn geocoding(request: &Received) -> Response {
    let town = |latitude: f64, admin1: &str, country: &str, code: &str| {
        json!({"name": "Paris", "latitude": latitude, "longitude": 2.35,
               "admin1": admin1, "country": country, "country_code": code})
    };
    let mut body = json!({"generationtime_ms": 0.5});
    if request.parameter("name").eq_ignore_ascii_case("paris") {
        body["results"] = json!([
            town(48.85, "Île-de-France", "France", "FR"),
            town(33.66, "Texas", "United States", "US"),
        ]);
    }
    json(200, body)
}

fn forecast(request: &Received) -> Response {
    let refuse = |why: &str| json(400, json!({"error": true, "reason": why}));
    let days = request
        .parameter("forecast_days")
        .parse::<usize>()
        .unwrap_or(7);
    if request.parameter("latitude").parse::<f64>().is_err() || days > 16 {
        return refuse("the latitude or the number of days is not valid");
    }
    let warmth = match request.parameter("temperature_unit") {
        "" | "celsius" => 11.6,
        "fahrenheit" => 52.9,
        _ => return refuse("the unit is not valid"),
    };
    let dates: Vec<_> = (0..days)
        .map(|day| format!("2027-03-{:02}", day + 8))
        .collect();
    let mut body = json!({"current": {}, "daily": {"time": dates}});
    for period in ["current", "daily"] {
        for name in request.parameter(period).split(',') {
            body[period][name] = match (period, name) {
                ("current", "temperature_2m") => json!(warmth),
                ("current", "weather_code") => json!(3),
                ("current", "wind_speed_10m") => json!(14.2),
                ("daily", "weather_code") => json!(vec![61; days]),
                ("daily", "temperature_2m_min") => json!(vec![-0.3; days]),
                ("daily", "temperature_2m_max") => json!(vec![warmth + 2.0; days]),
                // The service has no probability for far days.
                ("daily", "precipitation_probability_max") => (0..days)
                    .map(|day| json!((day == 0).then_some(80)))
                    .collect(),
                _ => return refuse(&format!("no {period} variable is called {name}")),
            };
        }
    }
    json(200, body)
}
