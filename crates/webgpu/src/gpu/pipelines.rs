//! Compiled shaders, each made once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use rayon::prelude::*;
use snarkjet_device::{Result, lock};

use super::WebGpu;
use crate::shaders::Shader;

pub(super) struct Pipeline {
    pub inner: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
}

/// Each has a cell of its own, so that threads compile different shaders at once.
pub(super) type Pipelines = Mutex<HashMap<Shader, Arc<OnceLock<Arc<Pipeline>>>>>;

impl WebGpu {
    /// Compiles `shaders` on all cores. Otherwise each is compiled when it is first run.
    pub fn compile(&self, shaders: &[Shader]) -> Result<()> {
        shaders.par_iter().with_max_len(1).try_for_each(|shader| self.pipeline(*shader).map(drop))
    }

    pub(super) fn pipeline(&self, shader: Shader) -> Result<Arc<Pipeline>> {
        let cell = Arc::clone(lock(&self.0.pipelines).entry(shader).or_default());
        let pipeline = cell.get_or_init(|| Arc::new(self.build(shader)));
        self.0.health.check().map(|()| Arc::clone(pipeline))
    }

    fn build(&self, shader: Shader) -> Pipeline {
        let (device, name) = (&self.0.device, shader.to_string());
        tracing::debug!("compiling {name}");
        let source = wgpu::ShaderSource::Wgsl(shader.text(self.multiplier()).into());
        let label = Some(name.as_str());
        let inner = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: None,
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
            entry_point: None,
            // Every kernel writes its workgroup memory before reading it.
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        Pipeline { layout: inner.get_bind_group_layout(0), inner }
    }
}
