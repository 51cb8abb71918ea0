"""Tests of WGSL, WebAssembly, the webgpu device and the JavaScript package."""
