//! Runs the scenario that its one argument names, and panics if the library fails it.
#![allow(unsafe_code)]

mod arguments;
mod drawing;
mod paths;
mod sharing;

use cardioid::{Result, cl, interop};

fn kernel(context: &cl::Context, source: &str) -> Result<cl::Kernel> {
    cl::Program::build(context, source, "")?.kernel("k")
}

#[track_caller]
fn refuses<T>(result: Result<T>, cause: &str) {
    let error = result.err().expect("it should have been refused").to_string();
    assert!(error.contains(cause), "{error}");
}

fn main() -> Result<()> {
    match std::env::args().nth(1).expect("the scenario's name is required").as_str() {
        "wrong-arguments" => arguments::wrong_kinds()?,
        "arguments" => arguments::every_kind()?,
        "formats" => paths::formats()?,
        "together" => paths::together()?,
        "ring" => drawing::ring(interop::Path::ALL)?,
        "ring-pbo" => drawing::ring(&[interop::Path::ReadbackPbo])?,
        "uniforms" => drawing::uniforms()?,
        "link" => paths::choice()?,
        "group" => sharing::group()?,
        "second-queue" => sharing::second_queue()?,
        "second-queue-on-paths" => paths::second_queue()?,
        "resize" => sharing::resize()?,
        "drop-order" => sharing::drop_order()?,
        "foreign" => sharing::foreign()?,
        "unserved-trial" => paths::unserved_trial()?,
        "device" => paths::device()?,
        "mesa-symbols" => sharing::mesa_symbols()?,
        "failed-import" => sharing::failed_import()?,
        "probe" => println!("{:?}", interop::probe()),
        // As a program does that allows only one of itself.
        "unreachable-probe" if std::fs::File::create_new("lock").is_err() => {}
        "unreachable-probe" => println!("{:?}", interop::probe()),
        other => panic!("there is no scenario called {other}"),
    }
    Ok(())
}
