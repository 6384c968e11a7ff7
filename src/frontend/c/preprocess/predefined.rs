//! What a compiler's predefined macros say of its target.

use super::macros::Macros;
use crate::frontend::c::SourceFile;
use crate::frontend::c::abi::{Abi, BitFields, Packing, VaList};
use crate::frontend::c::target::{Fusing, Target};
use crate::frontend::c::tokens::Names;
use crate::ir::DataModel;

/// The macros of targets that can multiply and add floats in one step. Only gcc defines the first two.
const FUSING: [&str; 11] = [
    "__FP_FAST_FMA",
    "__FP_FAST_FMAF",
    "__ARM_FEATURE_FMA",
    "__FMA__",
    "__FMA4__",
    "__hexagon__",
    "__loongarch__",
    "__mips__",
    "__powerpc__",
    "__riscv_flen",
    "__s390__",
];

/// The target that a compiler's own macros describe. There is none if no data model has its widths.
pub(super) fn target_of(macros: &Macros, names: &Names, source: &SourceFile) -> Option<Target> {
    let number = |name| macros.value(name, names)?.parse::<u8>().ok();
    let model = match ["__CHAR_BIT__", "__SIZEOF_INT__", "__SIZEOF_POINTER__"].map(number) {
        [Some(8), Some(4), Some(8)] => DataModel::Lp64,
        [Some(8), Some(4), Some(4)] => DataModel::Ilp32,
        [Some(8), Some(2), Some(2)] => DataModel::Int16,
        _ => return None,
    };
    let mut target = Target::new(model, source);
    target.semantics = target.semantics.with_signed_char(number("__CHAR_UNSIGNED__").is_none());
    target.long_bits = number("__SIZEOF_LONG__").filter(|bytes| matches!(bytes, 4 | 8))? * 8;
    let has = |name| macros.value(name, names).is_some();
    target.short_enums |= number("__ARM_SIZEOF_MINIMAL_ENUM") == Some(1) || has("__hexagon__");
    target.int_enums = has("_MSC_VER");
    // These microcontrollers have registers at address 0.
    target.may_use_null |= has("__AVR__") || has("__MSP430__");
    target.is_c23 = macros.value("__STDC_VERSION__", names).is_some_and(|version| version > "202000L");
    let contraction = source.flags.iter().filter_map(|it| it.strip_prefix("-ffp-contract=")).next_back();
    target.is_clang = has("__clang__");
    target.is_c90 = macros.value("__STDC_VERSION__", names).is_none_or(|version| version < "199901L");
    target.fusing = match contraction {
        Some("off") => Fusing::Never,
        _ if FUSING.into_iter().any(has) => Fusing::Anywhere,
        // Whatever the target can do, its optimiser fuses operands that turn out to be constant.
        _ if target.is_clang && has("__OPTIMIZE__") => Fusing::WithinExpressions,
        _ => Fusing::Never,
    };
    // The x87 computes with more precision than the type has. clang lists no `__FLT_EVAL_METHOD__`, and uses the x87
    // unless it has SSE2.
    target.plain_floats &= !(has("__i386__") || has("__x86_64__")) || has("__SSE2_MATH__");
    target.plain_floats &= number("__SIZEOF_DOUBLE__") == Some(8)
        && macros.value("__FLT_EVAL_METHOD__", names).is_none_or(|method| method == "0")
        && number("__FAST_MATH__").is_none();
    target.widens_all_enumerators = match target.is_clang {
        true => number("__clang_major__").map(|version| version >= 20),
        false => number("__GNUC__").map(|version| version >= 13),
    };
    target.abi = abi_of(macros, names, source, target);
    Some(target)
}

/// The architectures on which each scalar of up to 8 bytes is aligned to its size.
const NATURAL: [&str; 11] = [
    "__x86_64__",
    "__aarch64__",
    "__ARM_EABI__",
    "__riscv",
    "__powerpc__",
    "__mips__",
    "__loongarch__",
    "__wasm__",
    "__XTENSA__",
    "__hexagon__",
    "__sparc__",
];

fn abi_of(macros: &Macros, names: &Names, source: &SourceFile, target: Target) -> Abi {
    let has = |name| macros.value(name, names).is_some();
    let number = |name| macros.value(name, names)?.parse::<u64>().ok();
    let mut abi = target.abi;
    abi.is_big_endian = macros.value("__BYTE_ORDER__", names).is_some_and(|order| order.contains("BIG"));
    abi.double_size = number("__SIZEOF_DOUBLE__").unwrap_or(8);
    abi.long_double_size = number("__SIZEOF_LONG_DOUBLE__");
    if target.is_clang && abi.packing == Packing::Packed {
        abi.packing = Packing::AtMost(1);
    }
    let is_windows = has("_WIN32") || has("__CYGWIN__");
    let is_arm = (has("__aarch64__") || has("__ARM_EABI__")) && !has("__APPLE__");
    let pointer_bits = target.model().pointer().bits;
    (abi.natural_up_to, abi.caps_alignment, abi.bit_fields, abi.word_bits) = if has("__AVR__") {
        (1, true, BitFields::Adjacent, Some(8))
    } else if has("__MSP430__") {
        (2, true, BitFields::Adjacent, Some(16))
    } else if has("__i386__") && !has("__APPLE__") {
        (if is_windows { 8 } else { 4 }, !is_windows, BitFields::SystemV, Some(32))
    } else if NATURAL.into_iter().any(has) && !has("_AIX") {
        let word_bits = if has("__x86_64__") { 64 } else { pointer_bits };
        (
            if word_bits == 64 { 16 } else { 8 },
            false,
            if is_arm { BitFields::Arm } else { BitFields::SystemV },
            Some(word_bits),
        )
    } else {
        // An architecture that is not known may round the size of every record up.
        return Abi { packing: Packing::Unknown, ..abi };
    };
    abi.is_microsoft = is_windows || source.flags.iter().any(|flag| flag == "-mms-bitfields");
    if abi.is_microsoft {
        abi.bit_fields = BitFields::Unknown;
    }
    let list = |words, is_array| Some(VaList { words, is_array });
    abi.va_list = match pointer_bits {
        _ if is_windows => list(1, false),
        _ if has("__x86_64__") => list(if pointer_bits == 64 { 3 } else { 4 }, true),
        64 if is_arm => list(4, false),
        32 if ["__powerpc__", "__XTENSA__", "__hexagon__", "__aarch64__"].into_iter().any(has) => None,
        _ => list(1, false),
    };
    abi
}
