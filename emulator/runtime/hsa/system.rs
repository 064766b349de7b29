//! Start-up and questions about the whole system.

use std::{
    ffi::{CStr, c_char},
    sync::LazyLock,
};

use super::{Answer, Status};
use crate::{os, settings::SETTINGS};

#[unsafe(no_mangle)]
extern "C" fn hsa_init() -> Status {
    LazyLock::force(&SETTINGS);
    Status::SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn hsa_status_string(status: Status, text: &mut *const c_char) -> Status {
    let description: &CStr = match status {
        Status::SUCCESS => c"HSA_STATUS_SUCCESS",
        Status::INVALID_ARGUMENT => c"HSA_STATUS_ERROR_INVALID_ARGUMENT",
        Status::OUT_OF_RESOURCES => c"HSA_STATUS_ERROR_OUT_OF_RESOURCES",
        Status::INVALID_PACKET_FORMAT => c"HSA_STATUS_ERROR_INVALID_PACKET_FORMAT",
        Status::INVALID_CODE_OBJECT => c"HSA_STATUS_ERROR_INVALID_CODE_OBJECT",
        Status::INVALID_SYMBOL_NAME => c"HSA_STATUS_ERROR_INVALID_SYMBOL_NAME",
        Status::EXCEPTION => c"HSA_STATUS_ERROR_EXCEPTION",
        _ => c"HSA_STATUS_ERROR",
    };
    *text = description.as_ptr();
    Status::SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn hsa_system_get_info(attribute: u32, answer: Answer) -> Status {
    match attribute {
        0 | 1 => answer.give(1u16),          // version, major and minor
        2 => answer.give(os::nanoseconds()), // timestamp
        3 => answer.give(1_000_000_000u64),  // its frequency
        0x205 => answer.give(true),          // virtual memory management
        0x201..=0x206 => answer.give(false), // page migration, dma-buf, xnack
        _ => Status::INVALID_ARGUMENT,
    }
}

#[unsafe(no_mangle)]
extern "C" fn hsa_system_extension_supported(_extension: u16, _major: u16, _minor: u16, answer: Answer) -> Status {
    answer.give(false)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_system_get_major_extension_table(extension: u16, _major: u16, _size: usize, table: Answer) -> Status {
    const AMD_LOADER: u16 = 0x201;
    extern "C" fn host_address(device_address: u64, answer: Answer) -> Status {
        answer.give(device_address)
    }
    // HIP uses only the first entry of the loader's table.
    if extension == AMD_LOADER { table.give(host_address as *const ()) } else { Status::INVALID_ARGUMENT }
}
