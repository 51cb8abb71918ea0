//! PTX on the device that `CROSSWARP_DEVICE` names. libcrosswarp must be on the loader's path.
#![cfg(feature = "native")]

use crosswarp::prelude::*;
use crosswarp::{Error, Kernel, Placement};

const SCALE: &str = "
.version 7.0
.target sm_80
.address_size 64
.visible .entry scale(.param .u64 values, .param .f32 factor)
{
    .reg .u64 address;
    .reg .u32 i;
    .reg .f32 value, by;
    ld.param.u64 address, [values];
    ld.param.f32 by, [factor];
    mov.u32 i, %tid.x;
    mad.wide.u32 address, i, 4, address;
    ld.f32 value, [address];
    mul.f32 value, value, by;
    st.f32 [address], value;
}";

fn open() -> Device {
    Device::open(&std::env::var("CROSSWARP_DEVICE").unwrap_or("cpu".into())).unwrap()
}

#[test]
fn ptx_runs_on_each_kind_of_memory() {
    let device = open();
    let stream = device.stream();
    let module = device.load("scale.ptx", SCALE).unwrap();
    let scale: Kernel<(PtrMut<f32>, f32)> = unsafe { module.kernel("scale") };
    drop(module);
    let uploaded = stream.upload(vec![1.0, 2.0, 3.0]).unwrap();
    for placement in [Placement::Device, Placement::Pinned, Placement::Unified] {
        let mut values = stream.duplicate(&uploaded, placement).unwrap();
        launch_kernel(&stream, &scale, Grid::new(1), Block::new(3), (&mut values, 0.5));
        assert_eq!(stream.download(values).wait().unwrap(), [0.5, 1.0, 1.5]);
    }
}

#[test]
fn each_failure_has_its_kind() {
    let device = open();
    let damaged = device.load("scale.ptx", &SCALE[..SCALE.len() - 1]);
    assert!(matches!(damaged.err(), Some(Error::Parse(text)) if text.contains("scale.ptx:")));
    let wrong = device.load("wrong.cu", "__global__ void f() { absent(); }");
    assert!(matches!(wrong.err(), Some(Error::Translation(text)) if text.contains("absent")));
    assert!(matches!(Device::open("abacus").err(), Some(Error::Backend(_))));

    let module = device.load("scale.ptx", SCALE).unwrap();
    for symbol in ["scale", "missing"] {
        let unsuited: Kernel<(u64, f64)> = unsafe { module.kernel(symbol) };
        let launch =
            launch_kernel(&device.stream(), &unsuited, Grid::new(1), Block::new(1), (0, 1.0));
        assert!(matches!(launch.wait(), Err(Error::Runtime { kernel, .. }) if kernel == symbol));
    }
}
