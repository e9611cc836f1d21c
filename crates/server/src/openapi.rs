//! The OpenAPI document, made from the same table of routes as the router.

use axum::http::StatusCode;
use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Value, json};

use crate::replies::Refusal;

/// A media type, and how to make its schema.
pub type Content = (&'static str, fn(&mut SchemaGenerator) -> Schema);

/// What the document says of one route.
pub struct Operation {
    pub path: &'static str,
    pub id: &'static str,
    pub summary: &'static str,
    /// Whether it answers without the token.
    pub is_public: bool,
    /// The bodies that may be posted. With none, the method is GET.
    pub takes: &'static [Content],
    pub gives: Content,
}

impl Operation {
    /// The statuses of the refusals that its parts can cause.
    fn refusals(&self) -> impl Iterator<Item = u16> {
        let guard = if self.is_public { 503 } else { 401 };
        let of_name = self.path.contains("{name}").then_some(404);
        let of_body = [400, 408, 413, 415, 422, 429, 500, 503].into_iter();
        of_body.filter(|_| !self.takes.is_empty()).chain([guard]).chain(of_name)
    }
}

pub fn document(operations: impl Iterator<Item = Operation>) -> Value {
    let settings = SchemaSettings::draft2020_12().for_serialize();
    let mut generator =
        settings.with(|it| it.definitions_path = "/components/schemas".into()).into_generator();
    let mut content = |contents: &[Content]| {
        let entry = |&(media, schema): &Content| (media, json!({"schema": schema(&mut generator)}));
        Value::from_iter(contents.iter().map(entry))
    };
    let refusal = content(&[("application/json", SchemaGenerator::subschema_for::<Refusal>)]);

    let (mut paths, mut responses) = (json!({}), json!({}));
    for it in operations {
        let operation = &mut paths[it.path][if it.takes.is_empty() { "get" } else { "post" }];
        *operation = json!({"operationId": it.id, "summary": it.summary});
        if it.is_public {
            operation["security"] = json!([]);
        }
        if it.path.contains("{name}") {
            operation["parameters"] = json!([{"$ref": "#/components/parameters/name"}]);
        }
        if !it.takes.is_empty() {
            operation["requestBody"] = json!({"required": true, "content": content(it.takes)});
        }
        operation["responses"]["200"] =
            json!({"description": "OK", "content": content(&[it.gives])});
        for status in it.refusals() {
            let (key, name) = (status.to_string(), StatusCode::from_u16(status).ok());
            operation["responses"][&key] = json!({"$ref": format!("#/components/responses/{key}")});
            responses[&key] = json!({"description": name.and_then(|it| it.canonical_reason()), "content": refusal});
            if matches!(status, 429 | 503) {
                responses[&key]["headers"]["Retry-After"]["schema"]["type"] = "integer".into();
            }
        }
    }
    json!({
        "openapi": "3.1.0",
        "info": {"title": "snarkjet", "version": "1", "description": "Proofs for circom circuits."},
        "security": [{"bearer": []}, {}],
        "paths": paths,
        "components": {
            "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}},
            "parameters": {
                "name": {"name": "name", "in": "path", "required": true, "schema": {"type": "string"}}
            },
            "responses": responses,
            "schemas": generator.take_definitions(true),
        }
    })
}
