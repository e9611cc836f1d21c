//! The engine of native programs: the foreign interface to machine code that wasmtime compiles.
#![allow(unsafe_code)]

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use snarkjet_device::secret::wipe;
use snarkjet_storage::{Cache, CacheKey};
use wasmtime::{
    AsContextMut, Caller, Extern, Func, Memory, ResourceLimiter, Store, Trap, TypedFunc,
    UpdateDeadline, Val,
};

use super::{Engine, Export, Guest, Host, Import, Instance, Module, Stop};
use crate::limits::Budget;

/// circom's one table has an entry for each template.
const LARGEST_TABLE: usize = 1 << 22;

static BLANK_PAGE: [u8; 4096] = [0; 4096];

/// wasmtime, with its compiled modules kept in a cache.
#[derive(Debug)]
pub struct Wasmtime {
    cache: Option<Cache>,
}

impl Wasmtime {
    /// The engine that keeps what it compiles in `cache`, if there is one.
    pub fn new(cache: Option<Cache>) -> Self {
        Self { cache }
    }

    fn load(&self, wasm: &[u8]) -> wasmtime::Result<wasmtime::Module> {
        let engine = wasmtime::Engine::new(wasmtime::Config::new().epoch_interruption(true))?;
        let Some(cache) = &self.cache else { return wasmtime::Module::from_binary(&engine, wasm) };
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let compiler = hasher.hash_one(engine.precompile_compatibility_hash());
        let key = CacheKey::new("cwasm", &[&compiler.to_le_bytes(), wasm]);
        if let Some(stored) = cache.get(&key) {
            // SAFETY: the cache has checked that this is what `serialize` gave for this key.
            if let Ok(module) = unsafe { wasmtime::Module::deserialize(&engine, &*stored) } {
                return Ok(module);
            }
        }
        let module = wasmtime::Module::from_binary(&engine, wasm)?;
        if let Err(error) = cache.put(&key, &module.serialize()?) {
            tracing::debug!("the compiled circuit was not cached: {error}");
        }
        Ok(module)
    }
}

impl Engine for Wasmtime {
    fn compile(&self, wasm: &[u8]) -> Result<Box<dyn Module>, String> {
        let damaged = |error: wasmtime::Error| {
            format!("the module is truncated or damaged: {}", error.root_cause())
        };
        Ok(Box::new(self.load(wasm).map_err(damaged)?))
    }
}

impl Module for wasmtime::Module {
    fn instantiate(&self, budget: &Budget) -> Result<Box<dyn Instance>, String> {
        let mut store = limited_store(self.engine(), budget);
        let imports = self.imports().map(|import| {
            let known = Import::named(import.module(), import.name());
            match (known, import.ty().func()) {
                (Some(known), Some(ty)) if ty.results().len() == 0 => {
                    let serve = move |caller: Caller<'_, State>, arguments: &[Val], _: &mut _| {
                        serve(caller, known, arguments)
                    };
                    Ok(Func::new(&mut store, ty.clone(), serve).into())
                }
                _ => Err(format!("not a module from circom 2: it imports `{}`", import.name())),
            }
        });
        let imports = imports.collect::<Result<Vec<Extern>, String>>()?;
        let instance = wasmtime::Instance::new(&mut store, self, &imports)
            .map_err(|error| format!("cannot start the module: {}", error.root_cause()))?;
        let memory = instance.get_memory(&mut store, "memory");
        let memory = memory.ok_or("not a module from circom 2: it exports no memory")?;
        let functions = Export::ALL.iter().map(|export| {
            let function = instance.get_func(&mut store, export.name())?;
            Function::of(function, &store)
        });
        let exports = Arc::new(Exports { memory, functions: functions.collect() });
        store.data_mut().exports = Some(Arc::clone(&exports));
        Ok(Box::new(Running(Access { store, exports })))
    }

    fn interrupt(&self) {
        self.engine().increment_epoch();
    }
}

struct State {
    host: Host,
    exports: Option<Arc<Exports>>,
    budget: Budget,
}

/// A store that traps once it exceeds `budget`.
fn limited_store(engine: &wasmtime::Engine, budget: &Budget) -> Store<State> {
    let state = State { host: Host::default(), exports: None, budget: budget.clone() };
    let mut store = Store::new(engine, state);
    store.limiter(|state| &mut state.budget);
    // All stores share the engine's epoch, so a tick only means that some run must stop.
    store.set_epoch_deadline(1);
    store.epoch_deadline_callback(|store| match store.data().budget.must_stop() {
        true => Ok(UpdateDeadline::Interrupt),
        false => Ok(UpdateDeadline::Continue(1)),
    });
    store
}

impl ResourceLimiter for Budget {
    fn memory_growing(
        &mut self,
        _: usize,
        size: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        Ok(self.grants(size as u64))
    }

    fn table_growing(&mut self, _: usize, size: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        Ok(size <= LARGEST_TABLE)
    }

    fn memories(&self) -> usize {
        1
    }

    fn tables(&self) -> usize {
        1
    }
}

struct Exports {
    memory: Memory,
    functions: Vec<Option<Function>>,
}

/// The signatures of circom's exports. A typed call is several times faster than a dynamic one.
enum Function {
    Run(TypedFunc<(), ()>),
    Get(TypedFunc<(), u32>),
    Select(TypedFunc<u32, ()>),
    Look(TypedFunc<(u32, u32), u32>),
    Set(TypedFunc<(u32, u32, u32), ()>),
}

impl Function {
    fn of(function: Func, store: &Store<State>) -> Option<Self> {
        let ty = function.ty(store);
        let typed = match (ty.params().len(), ty.results().len()) {
            (0, 0) => function.typed(store).map(Self::Run),
            (0, _) => function.typed(store).map(Self::Get),
            (1, _) => function.typed(store).map(Self::Select),
            (2, _) => function.typed(store).map(Self::Look),
            _ => function.typed(store).map(Self::Set),
        };
        typed.ok()
    }
}

fn serve(mut caller: Caller<'_, State>, import: Import, arguments: &[Val]) -> wasmtime::Result<()> {
    let argument = arguments.first().and_then(Val::i32).unwrap_or(0) as u32;
    let exports = caller.data().exports.clone().ok_or(Stop::Exception(argument))?;
    let mut host = std::mem::take(&mut caller.data_mut().host);
    let served = host.serve(import, argument, &mut Access { store: &mut caller, exports });
    caller.data_mut().host = host;
    Ok(served?)
}

/// An instance, seen from outside or from inside an import.
struct Access<S> {
    store: S,
    exports: Arc<Exports>,
}

impl<S: AsContextMut> Guest for Access<S> {
    fn call(&mut self, export: Export, arguments: &[u32]) -> Result<u32, Stop> {
        let store = &mut self.store;
        let result = match (&self.exports.functions[export as usize], arguments) {
            (Some(Function::Run(f)), []) => f.call(store, ()).map(|()| 0),
            (Some(Function::Get(f)), []) => f.call(store, ()),
            (Some(Function::Select(f)), &[a]) => f.call(store, a).map(|()| 0),
            (Some(Function::Look(f)), &[a, b]) => f.call(store, (a, b)),
            (Some(Function::Set(f)), &[a, b, c]) => f.call(store, (a, b, c)).map(|()| 0),
            _ => return Err(Stop::Missing(export)),
        };
        result.map_err(|error| match (error.downcast_ref::<Stop>(), error.downcast_ref::<Trap>()) {
            (Some(stop), _) => stop.clone(),
            (_, Some(Trap::IntegerDivisionByZero)) => Stop::DivisionByZero,
            _ => Stop::Trap(error.root_cause().to_string()),
        })
    }

    fn read(&mut self, address: u32, bytes: &mut [u8]) -> Result<(), Stop> {
        let read = self.exports.memory.read(&self.store, address as usize, bytes);
        read.map_err(|error| Stop::Trap(error.to_string()))
    }
}

struct Running(Access<Store<State>>);

impl Guest for Running {
    fn call(&mut self, export: Export, arguments: &[u32]) -> Result<u32, Stop> {
        self.0.call(export, arguments)
    }

    fn read(&mut self, address: u32, bytes: &mut [u8]) -> Result<(), Stop> {
        self.0.read(address, bytes)
    }
}

impl Instance for Running {
    fn host(&mut self) -> &mut Host {
        &mut self.0.store.data_mut().host
    }

    fn memory_size(&self) -> usize {
        self.0.exports.memory.data_size(&self.0.store)
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Stop> {
        let written = self.0.exports.memory.write(&mut self.0.store, address as usize, bytes);
        written.map_err(|error| Stop::Trap(error.to_string()))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Pages that are all zeros are skipped: writing to an untouched one would commit memory for
        // it.
        let pages = self.0.exports.memory.data_mut(&mut self.0.store).chunks_mut(BLANK_PAGE.len());
        pages.filter(|page| **page != BLANK_PAGE).for_each(|page| wipe(page, 0));
    }
}
