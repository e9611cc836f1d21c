//! `selftest`: the conformance suite, on this machine's hardware.

use std::time::Instant;

use serde_json::{Value, json};
use snarkjet::Backend;
use snarkjet_algebra::CurveId;
use snarkjet_cpu::{Cpu, Instructions};
use snarkjet_cuda::Cuda;
use snarkjet_cuda::driver::{Priority, Stream};
use snarkjet_cuda::ntt::CudaVectors;
use snarkjet_device::DeviceError;
use snarkjet_device::bulk::Bulk;
use snarkjet_device::conformance::{self, Check, Effort, Mismatch};
use snarkjet_groth16::proofs_agree;
use snarkjet_webgpu::WebGpu;
use snarkjet_webgpu::shaders::Shader;

use crate::args::Args;
use crate::command::{Command, Group, Opt};
use crate::failure::{Failure, Outcome};
use crate::{json, options, output};

const BACKEND: Opt =
    Opt { help: "What to test (default: all that is present)", ..options::BACKEND };
const QUICK: Opt = Opt::flag("quick", "Use small inputs only");
const ONLY: Opt = Opt::value("only", "TEXT", "Run the checks whose name contains this");

pub const SELFTEST: Command = Command {
    name: "selftest",
    aliases: &[],
    group: Group::Machine,
    summary: "Compare a backend's arithmetic with a naive reference",
    arguments: "",
    options: &[BACKEND, options::DEVICE, options::PORTABLE, QUICK, ONLY, options::JSON],
    run,
};

fn run(args: &Args) -> Outcome {
    let backend = args.value(&BACKEND)?.unwrap_or_default();
    let device = args.value(&options::DEVICE)?;
    let mut suite = Suite {
        effort: if args.flag(&QUICK) { Effort::Quick } else { Effort::Thorough },
        only: args.value(&ONLY)?.unwrap_or_default(),
        device: String::new(),
        results: Vec::new(),
        untested: Vec::new(),
    };
    if matches!(backend, Backend::Auto | Backend::Cuda) {
        match snarkjet_cuda::Cuda::open(device.unwrap_or(0)) {
            Err(DeviceError::Unavailable(why)) if backend == Backend::Auto && device.is_none() => {
                suite.skip(why);
            }
            cuda => suite.cuda(&cuda?)?,
        }
    }
    if matches!(backend, Backend::Auto | Backend::WebGpu | Backend::Metal) {
        let ordinal = if backend == Backend::Auto { None } else { device };
        match pollster::block_on(backend.open_adapter(ordinal, args.flag(&options::PORTABLE))) {
            Err(DeviceError::Unavailable(why)) if backend == Backend::Auto => suite.skip(why),
            gpu => suite.webgpu(&gpu?)?,
        }
    }
    if matches!(backend, Backend::Auto | Backend::Cpu) {
        suite.cpu()?;
    }

    let Suite { results, untested, only, .. } = suite;
    if results.is_empty() {
        return Err(Failure::error(format_args!("no check has `{only}` in its name")));
    }
    let passed = results.iter().filter(|result| result["valid"] == true).count();
    let failed = results.len() - passed;
    let summary = format!("{passed} checks passed and {failed} failed");
    output::line(&summary);
    let mut facts = if failed == 0 { json::valid() } else { json::invalid(summary) };
    (facts["checks"], facts["untested"]) = (results.into(), untested.into());
    json::report(facts);
    if failed == 0 { Ok(()) } else { Err(Failure::Rejected) }
}

struct Suite {
    effort: Effort,
    only: String,
    /// What is being tested now.
    device: String,
    results: Vec<Value>,
    /// Why each absent backend is absent.
    untested: Vec<String>,
}

impl Suite {
    fn begin(&mut self, device: String) {
        output::line(&device);
        self.device = device;
    }

    fn skip(&mut self, why: String) {
        output::line(format_args!("Not tested: {why}"));
        self.untested.push(why);
    }

    fn cuda(&mut self, cuda: &Cuda) -> Outcome {
        self.begin(format!("CUDA, {}", cuda.gpu().card().name));
        if self.only.is_empty() {
            cuda.load_all_modules()?;
        }
        self.points(cuda);
        let vectors = CudaVectors::new(cuda, Stream::new(cuda.gpu(), Priority::default())?);
        self.run(conformance::vectors(&vectors, self.effort));
        self.proofs(cuda)
    }

    fn webgpu(&mut self, gpu: &WebGpu) -> Outcome {
        let bits = gpu.multiplier().product_bits();
        self.begin(format!("WebGPU, {}, {bits}-bit products", gpu.adapter()));
        if self.only.is_empty() {
            let (shaders, start) = (Shader::all(), Instant::now());
            gpu.compile(&shaders)?;
            let (count, time) = (shaders.len(), start.elapsed());
            output::line(format_args!("  {count} shaders compiled ({time:.1?})"));
        }
        self.points(gpu);
        self.run(conformance::vectors(gpu, self.effort));
        self.proofs(gpu)
    }

    fn proofs(&mut self, gpu: &dyn Bulk) -> Outcome {
        let (cpu, log_domain) =
            (&Cpu::new(None)?, if self.effort == Effort::Quick { 5 } else { 12 });
        let check = |curve| {
            let name =
                format!("{curve} the CPU's proof on 2^{log_domain} rows, with fixed blinding");
            Check::new(name, move || {
                match pollster::block_on(proofs_agree(gpu, cpu, curve, log_domain)) {
                    Ok(true) => Ok(()),
                    Ok(false) => Err(Mismatch::new("the proofs differ")),
                    Err(error) => Err(Mismatch::new(error.to_string())),
                }
            })
        };
        self.run(CurveId::ALL.map(check).into());
        Ok(())
    }

    fn cpu(&mut self) -> Outcome {
        for instructions in Instructions::available() {
            self.begin(format!("CPU, {instructions}"));
            let cpu = Cpu::new(None)?.with_instructions(instructions);
            self.points(&cpu);
            self.run(conformance::vectors(&cpu, self.effort));
        }
        Ok(())
    }

    fn points(&mut self, device: &dyn Bulk) {
        for curve in CurveId::ALL {
            self.run(conformance::points(device, curve, self.effort));
            self.run(conformance::bulk(device, curve, self.effort));
        }
    }

    fn run(&mut self, checks: Vec<Check>) {
        for check in checks.iter().filter(|check| check.name().contains(&self.only)) {
            let (name, start) = (check.name(), Instant::now());
            let mut result = match check.run() {
                Ok(()) => {
                    output::line(format_args!("  ok      {name} ({:.0?})", start.elapsed()));
                    json::valid()
                }
                Err(mismatch) => {
                    output::line(format_args!("  FAILED  {name}: {mismatch}"));
                    json::invalid(mismatch)
                }
            };
            (result["device"], result["name"]) = (json!(self.device), json!(name));
            self.results.push(result);
        }
    }
}
