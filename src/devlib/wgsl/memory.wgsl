// Accesses that WGSL lacks. A template's own names start with an underscore, as no array's does.

fn set_part_of_ARRAY(_byte: u32, _value: u32, _bits: u32) {
    ARRAY[_byte / 4u] = with_part(ARRAY[_byte / 4u], _byte, _value, _bits);
}

fn store_part_in_ARRAY(_byte: u32, _value: u32, _bits: u32) {
    var _old = atomicLoad(&ARRAY[_byte / 4u]);
    loop {
        let _swap = atomicCompareExchangeWeak(&ARRAY[_byte / 4u], _old, with_part(_old, _byte, _value, _bits));
        _old = _swap.old_value;
        if _swap.exchanged {
            break;
        }
    }
}

fn swap_half_in_ARRAY(_byte: u32, _expected: u32, _value: u32) -> u32 {
    var _old = atomicLoad(&ARRAY[_byte / 4u]);
    while part_of(_old, _byte, 16u) == _expected {
        let _swap = atomicCompareExchangeWeak(&ARRAY[_byte / 4u], _old, with_part(_old, _byte, _value, 16u));
        _old = _swap.old_value;
        if _swap.exchanged {
            break;
        }
    }
    return part_of(_old, _byte, 16u);
}

fn swap_word_in_ARRAY(_at: u32, _expected: u32, _value: u32) -> u32 {
    var _swap = atomicCompareExchangeWeak(&ARRAY[_at], _expected, _value);
    while !_swap.exchanged & (_swap.old_value == _expected) {
        _swap = atomicCompareExchangeWeak(&ARRAY[_at], _expected, _value);
    }
    return _swap.old_value;
}

// Gives 0 if it took the lock. Lanes run in step, so the holder must do its work inside the loop in
// which the others wait. `launch.zero` keeps the compiler from moving that work out of the loop.
fn try_lock(at: u32) -> u32 {
    return atomicExchange(&report[16u + at / 4u % 112u], 1u);
}

fn unlock(at: u32) {
    atomicStore(&report[16u + at / 4u % 112u], 0u);
}

fn swap_long_in_ARRAY(_at: u32, _expected: Long, _value: Long) -> Long {
    var _old: Long;
    for (var _refused = 1u; (_refused | launch.zero) != 0u;) {
        _refused = try_lock(_at);
        if _refused == 0u {
            _old = Long(atomicLoad(&ARRAY[_at]), atomicLoad(&ARRAY[_at + 1u]));
            if all(_old == _expected) {
                atomicStore(&ARRAY[_at], _value.x);
                atomicStore(&ARRAY[_at + 1u], _value.y);
            }
            unlock(_at);
        }
    }
    return _old;
}

fn load_run_from_ARRAY(_at: u32, _count: u32) -> vec4u {
    var _words: vec4u;
    for (var _refused = 1u; (_refused | launch.zero) != 0u;) {
        _refused = try_lock(_at);
        if _refused == 0u {
            for (var _i = 0u; _i < _count; _i++) {
                _words[_i] = atomicLoad(&ARRAY[_at + _i]);
            }
            unlock(_at);
        }
    }
    return _words;
}

fn store_run_in_ARRAY(_at: u32, _count: u32, _words: vec4u) {
    for (var _refused = 1u; (_refused | launch.zero) != 0u;) {
        _refused = try_lock(_at);
        if _refused == 0u {
            for (var _i = 0u; _i < _count; _i++) {
                atomicStore(&ARRAY[_at + _i], _words[_i]);
            }
            unlock(_at);
        }
    }
}
