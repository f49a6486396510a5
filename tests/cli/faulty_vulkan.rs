//! A Vulkan loader that passes everything to the real one, but for the fault that its environment asks
//! for. `loader` compiles this file alone as `libvulkan.so.1`.
//!
//! - `FAULT_LOSE_ON=FILE`: when the file appears, it is removed and the device is lost.
//! - `FAULT_LOSE_IN=CALLS`: the loss then waits for calls whose names start with these words, in this
//!   order, and comes in the last.
//! - `FAULT_DROP_ON=FILE`: when the file appears, it is removed and one submission succeeds without running.
//! - `FAULT_MOST_BYTES=N`: no larger allocation succeeds.
//! - `FAULT_MISCOMPILE=N`: in each shader with a barrier and N or more XORs, those become ORs.
//! - `FAULT_REFUSE=N`: each shader with a barrier and N or more XORs fails to compile.
//! - `FAULT_LANES=N`: those two faults strike only shaders whose workgroups are N lanes wide.
//! - `DRAIN_LOG=FILE`: no fault, but a line for each submission, blocking wait, drain of the queue, dispatch and new
//!   bind group.
#![expect(unsafe_code, reason = "it stands in for a C library")]
#![expect(clippy::undocumented_unsafe_blocks, reason = "each call hands its own arguments on, under Vulkan's rules")]

#[path = "faulty_vulkan/drains.rs"]
mod drains;

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::mem::transmute;
use std::sync::Mutex;

/// A handle, a pointer or a count. All that is passed on here fits a register.
type Word = usize;
type Lookup = unsafe extern "C" fn(Word, *const c_char) -> Word;
type Call = unsafe extern "C" fn(Word, Word, Word, Word, Word, Word) -> i32;

const OUT_OF_DEVICE_MEMORY: i32 = -2;
const DEVICE_LOST: i32 = -4;
const UNKNOWN_ERROR: i32 = -13;

static REAL: Mutex<BTreeMap<String, Word>> = Mutex::new(BTreeMap::new());

/// The state of the devices since the latest was opened. It is held to submit.
static DEVICE: Mutex<Device> = Mutex::new(Device::new());

/// The devices that have not been destroyed yet.
static OPEN_DEVICES: Mutex<Vec<Word>> = Mutex::new(Vec::new());

struct Device {
    /// The calls still to come before the loss, last first.
    countdown: Vec<String>,
    is_lost: bool,
}

impl Device {
    const fn new() -> Self {
        Self { countdown: Vec::new(), is_lost: false }
    }

    fn is_lost_in(&mut self, name: &str) -> bool {
        if std::env::var_os("FAULT_LOSE_ON").is_some_and(|trigger| std::fs::remove_file(trigger).is_ok()) {
            self.countdown = std::env::var("FAULT_LOSE_IN").unwrap_or_default().rsplit(' ').map(String::from).collect();
        }
        if self.countdown.pop_if(|next| name.starts_with(next.as_str())).is_some() && self.countdown.is_empty() {
            // The real device must not be at work on what is about to be freed.
            for &device in OPEN_DEVICES.lock().unwrap().iter() {
                call("vkDeviceWaitIdle", [device, 0, 0, 0, 0, 0]);
            }
            self.is_lost = true;
        }
        self.is_lost
    }
}

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> Word;
}

fn real(name: &str) -> Word {
    REAL.lock().unwrap()[name]
}

fn call(name: &str, [a, b, c, d, e, f]: [Word; 6]) -> i32 {
    unsafe { transmute::<Word, Call>(real(name))(a, b, c, d, e, f) }
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok()?.parse().ok()
}

macro_rules! hook {
    (|$arguments:ident| $body:expr) => {{
        extern "C" fn hook(a: Word, b: Word, c: Word, d: Word, e: Word, f: Word) -> i32 {
            let $arguments = [a, b, c, d, e, f];
            $body
        }
        hook as Call as Word
    }};
}

macro_rules! unless_lost {
    ($name:literal) => {
        unless_lost!($name, |arguments| call($name, arguments))
    };
    ($name:literal, $function:expr) => {
        hook!(|arguments| if DEVICE.lock().unwrap().is_lost_in($name) { DEVICE_LOST } else { $function(arguments) })
    };
}

fn submit(mut arguments: [Word; 6]) -> i32 {
    let mut device = DEVICE.lock().unwrap();
    drains::note_submit(arguments);
    // The sixth word of `VkSubmitInfo` counts its command buffers.
    let mut emptied: [Word; 9];
    if std::env::var_os("FAULT_DROP_ON").is_some_and(|trigger| std::fs::remove_file(trigger).is_ok()) {
        emptied = unsafe { *(arguments[2] as *const [Word; 9]) };
        emptied[5] = 0;
        arguments[2] = emptied.as_ptr() as Word;
    }
    if device.is_lost_in("vkQueueSubmit") { DEVICE_LOST } else { call("vkQueueSubmit", arguments) }
}

fn create_device(arguments: [Word; 6]) -> i32 {
    let result = call("vkCreateDevice", arguments);
    drains::forget_submissions();
    *DEVICE.lock().unwrap() = Device::new();
    OPEN_DEVICES.lock().unwrap().push(unsafe { *(arguments[3] as *const Word) });
    result
}

fn destroy_device(arguments: [Word; 6]) -> i32 {
    OPEN_DEVICES.lock().unwrap().retain(|&device| device != arguments[0]);
    call("vkDestroyDevice", arguments)
}

fn log_and_call(event: &str, name: &str, arguments: [Word; 6]) -> i32 {
    drains::log(event);
    call(name, arguments)
}

fn allocate(arguments: [Word; 6]) -> i32 {
    // The size follows the structure's type and its `pNext`.
    let bytes = unsafe { *(arguments[1] as *const u64).add(2) };
    if setting("FAULT_MOST_BYTES").is_some_and(|most| bytes > most) {
        OUT_OF_DEVICE_MEMORY
    } else {
        call("vkAllocateMemory", arguments)
    }
}

fn compile(mut arguments: [Word; 6]) -> i32 {
    const OR: u32 = 197;
    const XOR: u32 = 198;
    const BARRIER: u32 = 224;
    const EXECUTION_MODE: u32 = 16;
    // Its last two fields are the code's size and address.
    let mut description = unsafe { *(arguments[1] as *const [Word; 5]) };
    let mut code = unsafe { std::slice::from_raw_parts(description[4] as *const u32, description[3] / 4) }.to_vec();
    let starts =
        std::iter::successors(Some(5), |&at| Some(at + (code[at] >> 16) as usize).filter(|&next| next < code.len()));
    let of_kind = |opcode: u32| starts.clone().filter(|&at| code[at] & 0xffff == opcode).collect::<Vec<_>>();
    let (xors, barriers) = (of_kind(XOR), of_kind(BARRIER));
    // A compute shader's only execution mode is its workgroup's size, whose width is that instruction's fourth word.
    let has_lanes = |lanes: u64| of_kind(EXECUTION_MODE).iter().any(|&at| u64::from(code[at + 3]) == lanes);
    let is_target = !barriers.is_empty() && setting("FAULT_LANES").is_none_or(has_lanes);
    let strikes = |fault: &str| is_target && setting(fault).is_some_and(|least| xors.len() as u64 >= least);
    if strikes("FAULT_REFUSE") {
        return UNKNOWN_ERROR;
    }
    if strikes("FAULT_MISCOMPILE") {
        for at in xors {
            code[at] ^= XOR ^ OR;
        }
    }
    description[4] = code.as_ptr() as Word;
    arguments[1] = description.as_ptr() as Word;
    call("vkCreateShaderModule", arguments)
}

/// Notes a real function, and returns what stands in for it.
fn intercept(name: *const c_char, function: Word) -> Word {
    if function == 0 {
        return 0;
    }
    let name = unsafe { CStr::from_ptr(name) }.to_str().unwrap();
    REAL.lock().unwrap().insert(name.into(), function);
    match name {
        "vkGetDeviceProcAddr" => device_function as Lookup as Word,
        "vkCreateDevice" => hook!(|arguments| create_device(arguments)),
        "vkDestroyDevice" => hook!(|arguments| destroy_device(arguments)),
        "vkCmdDispatch" => hook!(|arguments| log_and_call("dispatch", "vkCmdDispatch", arguments)),
        "vkUpdateDescriptorSets" => hook!(|arguments| log_and_call("bind", "vkUpdateDescriptorSets", arguments)),
        "vkAllocateMemory" => hook!(|arguments| allocate(arguments)),
        "vkCreateShaderModule" => hook!(|arguments| compile(arguments)),
        "vkQueueSubmit" => hook!(|arguments| submit(arguments)),
        "vkWaitSemaphores" => unless_lost!("vkWaitSemaphores", drains::wait),
        "vkGetSemaphoreCounterValue" => unless_lost!("vkGetSemaphoreCounterValue", drains::poll),
        "vkAcquireNextImageKHR" => unless_lost!("vkAcquireNextImageKHR"),
        "vkQueuePresentKHR" => unless_lost!("vkQueuePresentKHR"),
        // These stand for a loss that another thread finds between two steps of this one's work.
        "vkCreateBuffer" => unless_lost!("vkCreateBuffer"),
        "vkCreateImageView" => unless_lost!("vkCreateImageView"),
        _ => function,
    }
}

unsafe extern "C" fn device_function(device: Word, name: *const c_char) -> Word {
    intercept(name, unsafe { transmute::<Word, Lookup>(real("vkGetDeviceProcAddr"))(device, name) })
}

#[unsafe(export_name = "vkGetInstanceProcAddr")]
unsafe extern "C" fn instance_function(instance: Word, name: *const c_char) -> Word {
    const RESOLVE_NOW: c_int = 2;
    let path = CString::new(std::env::var("REAL_VULKAN").unwrap()).unwrap();
    let lookup = unsafe { dlsym(dlopen(path.as_ptr(), RESOLVE_NOW), c"vkGetInstanceProcAddr".as_ptr()) };
    intercept(name, unsafe { transmute::<Word, Lookup>(lookup)(instance, name) })
}
