//! The browser's own WebAssembly engine, for the circuits and inputs that need one.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use js_sys::{Array, Function, Object, Reflect, Uint8Array, WebAssembly};
use wasm_bindgen::prelude::*;

use super::{Engine, Export, Guest, Host, Import, Instance, Module, Stop};
use crate::Budget;

pub struct Browser;

/// A module's bytes. A JavaScript object cannot be shared by threads, and browsers cache the code.
struct ModuleBytes(Vec<u8>);

impl Engine for Browser {
    fn compile(&self, wasm: &[u8]) -> Result<Box<dyn Module>, String> {
        compile(wasm).map(|_| Box::new(ModuleBytes(wasm.to_vec())) as _)
    }
}

fn compile(wasm: &[u8]) -> Result<WebAssembly::Module, String> {
    WebAssembly::Module::new(&Uint8Array::from(wasm))
        .map_err(|error| format!("the module is truncated or damaged: {}", message(&error)))
}

type Callback = Closure<dyn Fn(JsValue) -> Result<(), JsValue>>;

impl Module for ModuleBytes {
    fn instantiate(&self, _: &Budget) -> Result<Box<dyn Instance>, String> {
        let (module, shared) = (compile(&self.0)?, Rc::<Shared>::default());
        let (runtime, imports, mut callbacks) = (Object::new(), Object::new(), Vec::new());
        for wanted in WebAssembly::Module::imports(&module) {
            let [from, name] =
                ["module", "name"].map(|key| get(&wanted, key).as_string().unwrap_or_default());
            let import = Import::named(&from, &name)
                .ok_or_else(|| format!("not a module from circom 2: it imports `{name}`"))?;
            let shared = Rc::clone(&shared);
            let callback = Callback::new(move |argument| shared.serve(import, word(&argument)));
            set(&runtime, &name, callback.as_ref());
            callbacks.push(callback);
        }
        set(&imports, "runtime", &runtime);

        let instance = WebAssembly::Instance::new(&module, &imports).map_err(|e| message(&e))?;
        let exports = instance.exports();
        let memory = (get(&exports, "memory").dyn_into())
            .map_err(|_| "not a module from circom 2: it exports no memory")?;
        let functions =
            Export::ALL.iter().map(|export| get(&exports, export.name()).dyn_into().ok());
        shared.exports.get_or_init(|| Exports { memory, functions: functions.collect() });
        Ok(Box::new(Running { shared, host: Host::default(), _callbacks: callbacks }))
    }
}

/// What an instance and its imports both use.
#[derive(Default)]
struct Shared {
    exports: OnceCell<Exports>,
    /// Lent to the imports during a call.
    host: Cell<Host>,
    /// Why an import unwound the module.
    stop: Cell<Option<Stop>>,
}

struct Exports {
    memory: WebAssembly::Memory,
    functions: Vec<Option<Function>>,
}

impl Shared {
    fn serve(&self, import: Import, argument: u32) -> Result<(), JsValue> {
        let mut host = self.host.take();
        let served = host.serve(import, argument, &mut &*self);
        self.host.set(host);
        served.map_err(|stop| {
            self.stop.set(Some(stop));
            JsValue::NULL
        })
    }

    fn memory(&self) -> Uint8Array {
        let whole = |exports: &Exports| Uint8Array::new(&exports.memory.buffer());
        self.exports.get().map_or_else(Uint8Array::default, whole)
    }

    fn bytes(&self, address: u32, len: usize) -> Result<Uint8Array, Stop> {
        let memory = self.memory();
        match address.checked_add(len as u32).filter(|end| *end <= memory.length()) {
            Some(end) => Ok(memory.subarray(address, end)),
            None => Err(Stop::Trap("out of bounds memory access".to_owned())),
        }
    }
}

impl Guest for &Shared {
    fn call(&mut self, export: Export, arguments: &[u32]) -> Result<u32, Stop> {
        let function = self.exports.get().and_then(|all| all.functions[export as usize].as_ref());
        let arguments = Array::from_iter(arguments.iter().map(|word| JsValue::from(*word)));
        let result = function.ok_or(Stop::Missing(export))?.apply(&JsValue::NULL, &arguments);
        result.map(|result| word(&result)).map_err(|error| {
            match (self.stop.take(), message(&error)) {
                (Some(stop), _) => stop,
                (None, cause) if cause.to_lowercase().contains("by zero") => Stop::DivisionByZero,
                (None, cause) => Stop::Trap(cause),
            }
        })
    }

    fn read(&mut self, address: u32, bytes: &mut [u8]) -> Result<(), Stop> {
        self.bytes(address, bytes.len()).map(|source| source.copy_to(bytes))
    }
}

struct Running {
    shared: Rc<Shared>,
    host: Host,
    _callbacks: Vec<Callback>,
}

impl Guest for Running {
    fn call(&mut self, export: Export, arguments: &[u32]) -> Result<u32, Stop> {
        self.shared.host.set(std::mem::take(&mut self.host));
        let result = (&*self.shared).call(export, arguments);
        self.host = self.shared.host.take();
        result
    }

    fn read(&mut self, address: u32, bytes: &mut [u8]) -> Result<(), Stop> {
        (&*self.shared).read(address, bytes)
    }
}

impl Instance for Running {
    fn host(&mut self) -> &mut Host {
        &mut self.host
    }

    fn memory_size(&self) -> usize {
        self.shared.memory().length() as usize
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Stop> {
        self.shared.bytes(address, bytes.len()).map(|place| place.copy_from(bytes))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let memory = self.shared.memory();
        memory.fill(0, 0, memory.length());
    }
}

/// An `i32` of the module's, or 0 if there is none.
fn word(value: &JsValue) -> u32 {
    value.as_f64().map_or(0, |number| number as i32 as u32)
}

fn message(error: &JsValue) -> String {
    error.dyn_ref::<js_sys::Error>().map_or_else(String::new, |error| error.message().into())
}

fn get(object: &JsValue, key: &str) -> JsValue {
    Reflect::get(object, &key.into()).unwrap_or_default()
}

fn set(object: &Object, key: &str, value: &JsValue) {
    Reflect::set(object, &key.into(), value).expect("a plain object takes properties");
}
