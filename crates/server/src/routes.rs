//! The routes. `openapi.json` describes them.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::{FromRequestParts, Path, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use serde_json::{Value, json};
use snarkjet::Curve;
use subtle::ConstantTimeEq;

use crate::catalog::Entry;
use crate::metrics;
use crate::refusal::{Reason, Refusal, json_response};
use crate::service::{Posted, Proved, Service};

type Shared = State<Arc<Service>>;
type Answer = Result<Response, Refusal>;

pub fn router(service: Arc<Service>) -> Router {
    Router::new()
        .route("/v1/circuits", get(circuits))
        .route("/v1/circuits/{name}/vkey", get(vkey))
        .route("/v1/circuits/{name}/prove", post(prove))
        .route("/v1/circuits/{name}/verify", post(verify))
        .route("/metrics", get(report))
        .route("/openapi.json", get(async || json_response(include_str!("openapi.json"))))
        .route_layer(middleware::from_fn_with_state(Arc::clone(&service), authorize))
        .route("/healthz", get(health))
        .route("/readyz", get(readiness))
        .method_not_allowed_fallback(async || Reason::WrongMethod.because("see /openapi.json"))
        .fallback(async || Reason::NotFound.because("no such route; see /openapi.json"))
        .with_state(service)
}

async fn authorize(service: Shared, request: Request, next: Next) -> Answer {
    if let Some(token) = &service.config.token {
        let value = request.headers().get(header::AUTHORIZATION).and_then(|it| it.to_str().ok());
        let (scheme, given) = value.and_then(|value| value.split_once(' ')).unwrap_or_default();
        let matches = bool::from(given.trim().as_bytes().ct_eq(token.as_bytes()));
        if !(matches && scheme.eq_ignore_ascii_case("bearer")) {
            return Err(Reason::Unauthorized.because("send `Authorization: Bearer TOKEN`"));
        }
    }
    Ok(next.run(request).await)
}

/// The circuit that the path names.
struct Named(Arc<Entry>);

impl FromRequestParts<Arc<Service>> for Named {
    type Rejection = Refusal;

    async fn from_request_parts(
        parts: &mut Parts,
        service: &Arc<Service>,
    ) -> Result<Self, Refusal> {
        let name = Path::<String>::from_request_parts(parts, service).await.ok();
        let entry = name.and_then(|name| service.catalog.get(&name).cloned());
        entry.map(Self).ok_or(Reason::NotFound.because("no such circuit; see /v1/circuits"))
    }
}

async fn circuits(service: Shared) -> Response {
    let describe = |entry: &Arc<Entry>| {
        let (key, devices) = (&entry.key, service.fleet.devices.iter());
        json!({
            "name": *entry.name,
            "curve": if key.curve() == Curve::Bn254 { "bn128" } else { "bls12381" },
            "wires": key.wires(),
            "publicSignals": key.verifying_key().public_signals(),
            "takesInput": entry.circuit.is_some(),
            "loadedOn": Vec::from_iter(devices.filter(|on| on.holds(entry)).map(|on| &on.name)),
        })
    };
    let circuits = Value::from_iter(service.catalog.entries().map(describe));
    json_response(json!({"circuits": circuits}).to_string())
}

async fn vkey(Named(entry): Named) -> Response {
    json_response(entry.key.verifying_key().to_json())
}

async fn prove(service: Shared, Named(entry): Named, headers: HeaderMap, body: Body) -> Answer {
    let answer = async {
        let Proved { proof, signals, warnings } =
            service.prove(&entry, posted(&headers)?, body).await?;
        let proof: Value = serde_json::from_str(&proof.to_json()).expect("a proof is JSON");
        let mut answer = json!({"proof": proof, "publicSignals": signals.to_decimals()});
        if !warnings.is_empty() {
            answer["warnings"] =
                warnings.iter().map(|it| service.catalog.without_folder(it)).collect();
        }
        Ok(answer.to_string())
    };
    conclude(&service, &entry, "prove", answer.await)
}

async fn verify(service: Shared, Named(entry): Named, headers: HeaderMap, body: Body) -> Answer {
    let answer = async {
        if posted(&headers).ok() != Some(Posted::Input) {
            return Err(Reason::WrongMediaType.because("Content-Type must be application/json"));
        }
        Ok(match service.verify(&entry, body).await? {
            Ok(()) => json!({"valid": true}).to_string(),
            Err(rejection) => json!({"valid": false, "reason": rejection.to_string()}).to_string(),
        })
    };
    conclude(&service, &entry, "verify", answer.await)
}

/// A web page can send neither type to another origin without asking first.
fn posted(headers: &HeaderMap) -> Result<Posted, Refusal> {
    let value = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let essence = value.and_then(|value| value.split(';').next()).unwrap_or_default();
    match essence.trim().to_ascii_lowercase().as_str() {
        "application/json" => Ok(Posted::Input),
        "application/octet-stream" => Ok(Posted::Wtns),
        _ => Err(Reason::WrongMediaType.because(
            "Content-Type must be application/json for an input, or application/octet-stream for \
             a wtns",
        )),
    }
}

/// Counts an answer, and keeps the server's paths out of it.
fn conclude(
    service: &Service,
    entry: &Entry,
    route: &str,
    json: Result<String, Refusal>,
) -> Answer {
    let outcome = json.as_ref().map_or_else(|refusal| refusal.reason.code(), |_| "ok");
    let labels = [("circuit", &*entry.name), ("route", route), ("outcome", outcome)];
    service.metrics.requests.get_or_create(&labels.map(|(name, it)| (name, it.to_owned()))).inc();
    json.map(json_response)
        .map_err(|refusal| refusal.reason.because(service.catalog.without_folder(&refusal.message)))
}

async fn report(service: Shared) -> Response {
    ([(header::CONTENT_TYPE, metrics::CONTENT_TYPE)], service.metrics_text()).into_response()
}

async fn health(service: Shared) -> Result<&'static str, Refusal> {
    service.fleet.check().map(|()| "ok\n")
}

async fn readiness(service: Shared) -> Result<&'static str, Refusal> {
    match service.is_warm() {
        true => health(service).await,
        false => Err(Reason::Unavailable.because("the keys are being loaded")),
    }
}
