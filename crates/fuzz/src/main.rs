//! Hands libFuzzer's inputs to the target that `FUZZ_TARGET` names.

#![no_main]

use std::{env, sync::LazyLock};

use litlabel_fuzz::{Target, target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").unwrap_or_default();
    target(&name).expect("FUZZ_TARGET names a folder of seeds/")
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    TARGET(input);
});
