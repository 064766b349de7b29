//! Functions with nothing to do here, and functions that are refused. Neither reads its arguments.

use super::Status;
use crate::fault::tell;

macro_rules! nothing_to_do {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> Status {
            Status::SUCCESS
        }
    )*};
}

macro_rules! refused {
    ($($feature:literal: $($name:ident)*;)*) => {$($(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> Status {
            refuse($feature, stringify!($name))
        }
    )*)*};
}

fn refuse(feature: &str, function: &str) -> Status {
    tell(&format!("warning: the emulated GPU has no {feature}, so `{function}` fails"));
    Status::ERROR
}

// There is one coherent memory, time is always recorded, and scheduling hints change no result.
nothing_to_do! {
    hsa_shut_down hsa_executable_freeze hsa_memory_register hsa_memory_deregister hsa_amd_agents_allow_access
    hsa_amd_coherency_set_type hsa_amd_profiling_set_profiler_enabled hsa_amd_profiling_async_copy_enable
    hsa_amd_enable_logging hsa_amd_queue_set_priority hsa_amd_queue_cu_set_mask hsa_amd_register_system_event_handler
    hsa_amd_agent_set_async_scratch_limit
}

refused! {
    "textures or surfaces":
        hsa_amd_image_create hsa_ext_image_create hsa_ext_image_create_with_layout hsa_ext_image_data_get_info
        hsa_ext_image_destroy hsa_ext_image_export hsa_ext_image_import hsa_ext_sampler_create
        hsa_ext_sampler_create_v2 hsa_ext_sampler_destroy;
    "memory shared with other processes or graphics":
        hsa_amd_interop_map_buffer hsa_amd_interop_unmap_buffer hsa_amd_ipc_memory_attach hsa_amd_ipc_memory_create
        hsa_amd_ipc_memory_detach hsa_amd_portable_export_dmabuf hsa_amd_vmem_export_shareable_handle
        hsa_amd_vmem_import_shareable_handle;
    "direct file access": hsa_amd_ais_file_read hsa_amd_ais_file_write;
    "page migration": hsa_amd_svm_attributes_get hsa_amd_svm_attributes_set hsa_amd_svm_prefetch_async;
}
