//! `devices`: what this machine can compute on.

use serde_json::{Value, json};
use snarkjet_cpu::Instructions;
use snarkjet_cuda::driver::{Architecture, Card};
use snarkjet_device::DeviceError;
use snarkjet_webgpu::Adapter;

use crate::command::{Command, Group};
use crate::failure::Outcome;
use crate::{json, options, output};

pub const DEVICES: Command = Command {
    name: "devices",
    aliases: &[],
    group: Group::Machine,
    summary: "List the CPU and the GPUs, and say why a backend is absent",
    arguments: "",
    options: &[options::JSON],
    run: |_| run(),
};

/// One device, or the reason for a backend's absence, for a reader and for a program.
struct Row {
    text: String,
    json: Value,
}

fn run() -> Outcome {
    let mut rows = vec![cpu()];
    match Card::all() {
        Ok(cards) => rows.extend(cards.iter().map(card)),
        Err(why) => rows.push(absent("cuda", &why)),
    }
    match pollster::block_on(Adapter::all(None)) {
        Ok(adapters) => rows.extend(adapters.iter().enumerate().map(adapter)),
        Err(why) => rows.push(absent("webgpu", &why)),
    }
    rows.iter().for_each(|row| output::line(&row.text));
    json::report(json!({"devices": Value::from_iter(rows.into_iter().map(|row| row.json))}));
    Ok(())
}

fn cpu() -> Row {
    let (threads, instructions) = (rayon::current_num_threads(), Instructions::best().to_string());
    Row {
        text: format!("cpu       {threads} threads, {instructions}"),
        json: json!({
            "backend": "cpu",
            "usable": true,
            "threads": threads,
            "instructions": instructions,
        }),
    }
}

fn card(Card { ordinal, name, architecture, memory, .. }: &Card) -> Row {
    let usable = *architecture >= Architecture::OLDEST;
    let remark = if usable { String::new() } else { format!(" (needs {})", Architecture::OLDEST) };
    Row {
        text: format!("cuda {ordinal:<4} {name}, {architecture}, {} MiB{remark}", memory >> 20),
        json: json!({
            "backend": "cuda",
            "usable": usable,
            "number": ordinal,
            "name": name,
            "architecture": architecture.to_string(),
            "memory_bytes": memory,
        }),
    }
}

fn adapter((ordinal, adapter): (usize, &Adapter)) -> Row {
    let bits = adapter.multiplier.product_bits();
    Row {
        text: format!("webgpu {ordinal:<2} {adapter}, {}, {bits}-bit products", adapter.kind),
        json: json!({
            "backend": "webgpu",
            "usable": true,
            "number": ordinal,
            "name": adapter.name,
            "api": adapter.api.to_string(),
            "kind": adapter.kind.to_string(),
            "product_bits": bits,
        }),
    }
}

fn absent(backend: &str, why: &DeviceError) -> Row {
    Row {
        text: format!("{backend:<9} {why}"),
        json: json!({"backend": backend, "usable": false, "reason": why.to_string()}),
    }
}
