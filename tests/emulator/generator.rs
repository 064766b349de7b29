//! Writes random kernels in the language of `fixtures/hip/random/kernel.h`.

use fastrand::Rng;

struct Type {
    /// Its variables are the array of this name with an `s`.
    name: &'static str,
    /// As C++ spells it.
    spelling: &'static str,
    constants: &'static [&'static str],
    /// Expressions, with `{name}` for an operand of that type, `{}` for one of this type and `{N}` for a number below N.
    forms: &'static [&'static [&'static str]],
}

#[rustfmt::skip]
const INTEGER: &[&str] = &[
    "{} + {}", "{} - {}", "1u * {} * {}", "1u * {} * {} + {}", "{} + {} + {}", "{} & {}", "{} | {}", "{} ^ {}", "~{}",
    "{} & ~{}", "({} & {}) | {}", "~({} ^ {})", "{} << {16}", "{} >> {16}", "least({}, {})", "most({}, {})",
    "least(most({}, {}), {})", "most(most({}, {}), {})", "quotient({}, {})", "modulo({}, {})", "{} / ({30} + 1u)",
    "{bool} ? {} : {}", "{} + {bool}", "{} - {bool}", "{u16}", "{u32}", "{u64}",
];
/// Adding zero hides that clang turns `0 - x` into `-x`, which differs for a zero.
#[rustfmt::skip]
const FLOAT: &[&str] = &[
    "{} + {}", "{} - {} + uniform.zero", "{} * {}", "{} / {}", "-{} * {}", "fused({}, {}, {})",
    "fused(-{}, {}, __builtin_elementwise_abs({}))", "-__builtin_elementwise_abs({}) + {} + uniform.zero",
    "{bool} ? {} : -{}", "__builtin_elementwise_floor({})", "__builtin_elementwise_ceil({})",
    "__builtin_elementwise_trunc({})", "__builtin_elementwise_rint({})", "__builtin_elementwise_round({})",
    "__builtin_elementwise_sqrt({})",
];
/// Adding zero hides which zero a minimum or maximum chose, and that clang drops the sign of a zero product of floats
/// when it narrows it to a half.
#[rustfmt::skip]
const SCALAR_FLOAT: &[&str] = &[
    "__builtin_elementwise_minnum({}, {}) + uniform.zero", "__builtin_elementwise_maxnum({}, {}) + uniform.zero",
    "__builtin_elementwise_minnum(__builtin_elementwise_maxnum({}, {}), {}) + uniform.zero",
    "__builtin_elementwise_copysign({}, plain({}))", "{f16}", "{f32} + uniform.zero", "{f64}", "{u16}", "i16({u16})", "u8({u32} >> 8)",
];
const WIDE_FLOAT: &[&str] = &["{u32}", "i32({u32})", "{u64}", "i64({u64})"];
const FLOATS: &[&str] = &["0", "1", "-1", "0.5", "2", "-4", "0.15915494309189532", "3.25", "-1e-3", "1000"];

#[rustfmt::skip]
const TYPES: &[Type] = &[
    Type { name: "u16", spelling: "u16", constants: &["0", "1", "7", "64", "255", "0x7fff", "0x8000", "-1"], forms: &[INTEGER, &[
        "{} << {} % 16", "{} >> {} % 16", "i16({}) >> {} % 16", "least<i16>({}, {})", "most<i16>({}, {})",
        "quotient<i16>({}, {})", "{u32} >> 16", "i8({})", "u8({})", "word({f16})", "{u16x2}.y",
        "whole<i16, f16>({f16}, -30000, 30000)", "whole<u16, f16>({f16}, -1, 60000)",
    ]] },
    Type { name: "u32", spelling: "u32", constants: &["0", "1", "5", "64", "65", "-16", "-1", "0xff00", "0x80000000", "0x12345678"], forms: &[INTEGER, &[
        "{} << {} % 32", "{} >> {} % 32", "i32({}) >> {} % 32", "({} << {32}) + {}", "({} + {}) << {32}", "{} >> {24} & 0x7f",
        "i32({} << {16}) >> {32}", "least<i32>({}, {})", "most<i32>({}, {})", "quotient<i32>({}, {})", "modulo<i32>({}, {})",
        "u64({}) * {} >> 32", "i64(i32({})) * i32({}) >> 32", "({} & 0xffffff) * ({} >> 8) + {}",
        "u32(i32({}) >> 8) * u32(i32({}) >> 9)", "i8({} >> 8) + {}", "i16({} >> 16) * i16({})", "u8({} >> 16) * {}",
        "({} & 0xff00ff) | ({} << 8 & 0xff00ff00)", "__builtin_bswap32({})", "__builtin_bitreverse32({})",
        "__builtin_rotateleft32({}, {})", "__builtin_popcount({}) + {}", "__builtin_popcountll({u64})", "first_bit({})",
        "last_bit({u64})", "last_bit(u64({}) << 32)", "__builtin_elementwise_add_sat({}, {})",
        "__builtin_elementwise_sub_sat({}, {})", "__builtin_elementwise_add_sat(i32({}), i32({}))", "{u64} >> 32",
        "word({f32})", "word({u16x2})", "v.table[{} % 16]", "whole<i32, float>({f32}, -2e9, 2e9)",
        "whole<u32, float>({f32}, -1, 4e9)", "whole<i32, double>({f64}, -2e9, 2e9)", "whole<u32, double>({f64}, -1, 4e9)",
    ]] },
    Type { name: "u64", spelling: "u64", constants: &["0", "1", "-1", "-17", "0xffffffff", "0x80000000", "1ull << 63", "0x123456789abcdef"], forms: &[INTEGER, &[
        "{} << {u32} % 64", "{} >> {u32} % 64", "i64({}) >> {u32} % 64", "({} << {5}) + {}", "least<i64>({}, {})",
        "most<i64>({}, {})", "i32({u32})", "u64({u32}) * {u32} + {}", "u64(i64(i32({u32})) * i32({u32})) + {}",
        "u64({u32}) << 32 | {u32}", "(unsigned __int128){} * {} >> 64", "__builtin_bitreverse64({})", "BITS(u64, plain({f64}))",
        "whole<i64, float>({f32}, -9e18, 9e18)", "whole<u64, double>({f64}, -1, 1e19)",
    ]] },
    Type { name: "f16", spelling: "f16", constants: FLOATS, forms: &[FLOAT, SCALAR_FLOAT, &[
        "plain(BITS(f16, {u16}))", "{f16x2}.y", "__builtin_fmaf({}, {f32}, {f16x2}.y)",
    ]] },
    Type { name: "f32", spelling: "float", constants: FLOATS, forms: &[FLOAT, SCALAR_FLOAT, WIDE_FLOAT, &[
        "plain(BITS(float, {u32}))", "{f32x2}.y", "__builtin_ldexpf({}, i8({u32}))", "__builtin_fmaf({f16}, {f16x2}.y, {})",
        "__builtin_fminf(__builtin_fmaxf({} * {}, 0), 1) + uniform.zero",
    ]] },
    Type { name: "f64", spelling: "double", constants: FLOATS, forms: &[FLOAT, SCALAR_FLOAT, WIDE_FLOAT, &[
        "plain(BITS(double, {u64}))", "__builtin_ldexp({}, i16({u32}) / 16)",
    ]] },
    Type { name: "f16x2", spelling: "f16x2", constants: &["f16(1)", "f16(-0.5)", "f16x2{0, 2}", "f16x2{3, 0}"], forms: &[FLOAT, &[
        "f16x2{{f16}, {f16}}", "{}.yx * {}.xx", "__builtin_convertvector({f32x2} + uniform.zero, f16x2)",
    ]] },
    Type { name: "f32x2", spelling: "f32x2", constants: &["1.0f", "-3.5f", "f32x2{0, 2}", "f32x2{1, 0}"], forms: &[FLOAT, &[
        "f32x2{{f32}, {f32}}", "{}.yx * {}.xx", "{}.yy + {}", "__builtin_convertvector({f16x2}, f32x2)",
    ]] },
    Type { name: "u16x2", spelling: "u16x2", constants: &["u16(1)", "u16(-3)", "u16(0x3c00)", "u16x2{0, 9}", "u16x2{64, 0}"], forms: &[&[
        "{} + {}", "{} - {}.yx", "{} * {}", "{} * {} + {}.xx", "{} << ({} & 15)", "{} >> ({} & 15)", "i16x2({}) >> {16}",
        "__builtin_elementwise_min({}, {})", "__builtin_elementwise_max(i16x2({}), i16x2({}))",
        "__builtin_elementwise_add_sat({}, {})", "__builtin_elementwise_sub_sat(i16x2({}), i16x2({}))",
        "u16x2{{u16}, {u16}}", "BITS(u16x2, {u32})",
    ]] },
];

#[rustfmt::skip]
const BOOL: Type = Type { name: "bool", spelling: "bool", constants: &[], forms: &[&[
    "{u32} < {u32}", "i32({u32}) >= i32({u32})", "{u32} >> {32} & 1", "{u32} % 4 == {u32} % 4", "{u16} > {u16}",
    "i16({u16}) <= i16({u16})", "{u64} <= {u64}", "i64({u64}) < i64({u64})", "{u64} != {u64}", "{f16} < {f16}",
    "!({f16} >= {f16})", "{f32} > {f32}", "{f32} != {f32}", "!({f32} < {f32})", "{f64} <= {f64}", "{f64} == {f64}",
    "__builtin_islessgreater({f32}, {f32})", "__builtin_isunordered({f64}, {f64})", "__builtin_isfpclass({f16}, {256} * 4)",
    "__builtin_isfpclass({f32}, {256} * 4)", "__builtin_isfpclass({f64}, {256} * 4)", "{} && {}", "{} != {}",
]] };

const EXCHANGES: &[&str] = &["shuffle", "butterfly", "shift_row", "divergent_ballot", "histogram"];

/// The kernel `kernel_SEED`.
pub fn kernel(seed: u64) -> String {
    let mut writer = Writer { random: Rng::with_seed(seed) };
    let (before, exchange) = (writer.statements(3, 2), writer.pick(EXCHANGES));
    let (constant, to, by) = (writer.random.u32(1..16), writer.random.u32(..3), writer.random.u32(..3));
    let after = writer.statements(2, 1);
    format!(
        "KERNEL(kernel_{seed}) {{\nEACH {{\n{before}}}\n{exchange}<{constant}>(BLOCK, {to}, {by});\n\
         EACH {{\nv.digest += v.u32s[{to}];\n{after}}}\n}}\n"
    )
}

struct Writer {
    random: Rng,
}

impl Writer {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn statements(&mut self, count: usize, depth: u32) -> String {
        (0..count).map(|_| self.statement(depth)).collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        // What depends only on `uniform` becomes scalar instructions.
        let source = self.pick(&["v", "v", "v", "uniform"]);
        match self.random.u32(if depth == 0 { 2..12 } else { 0..12 }) {
            0 => {
                let condition = self.expression(&BOOL, source, 1);
                format!(
                    "if ({condition}) {{\n{}}} else {{\n{}}}\n",
                    self.statement(depth - 1),
                    self.statement(depth - 1)
                )
            }
            1 => {
                let header =
                    self.fill("for (u32 count = {u32} % 5; count; count--) {\nif ({bool}) break;\n", &BOOL, source, 0);
                format!("{header}{}}}\n", self.statement(depth - 1))
            }
            2 => self.fill("v.table[{u32} % 16] = {u32};\n", &BOOL, source, 0),
            _ => {
                let (kind, index) = (&TYPES[self.random.usize(..TYPES.len())], self.random.u32(..3));
                format!("SET(v.{}s[{index}], {});\n", kind.name, self.expression(kind, source, 1))
            }
        }
    }

    fn expression(&mut self, kind: &Type, source: &str, depth: u32) -> String {
        let form = self.pick(&kind.forms.concat());
        format!("(({})({}))", kind.spelling, self.fill(form, kind, source, depth))
    }

    fn operand(&mut self, kind: &Type, source: &str, depth: u32) -> String {
        match self.random.u32(..10) {
            _ if kind.constants.is_empty() => self.expression(kind, source, 0),
            0..3 if depth > 0 => self.expression(kind, source, depth - 1),
            3 => format!("(({})({}))", kind.spelling, self.pick(kind.constants)),
            choice => {
                format!("{}.{}s[{}]", if choice == 4 { "uniform" } else { source }, kind.name, self.random.u32(..3))
            }
        }
    }

    /// Replaces the placeholders in `form`. Other braces are C++'s own.
    fn fill(&mut self, form: &str, own: &Type, source: &str, depth: u32) -> String {
        let mut parts = form.split('{');
        let mut text = parts.next().unwrap().to_owned();
        for part in parts {
            let filled = part.split_once('}').and_then(|(name, rest)| {
                let kind = if name.is_empty() {
                    Some(own)
                } else {
                    TYPES.iter().chain([&BOOL]).find(|kind| kind.name == name)
                };
                Some(
                    match kind {
                        Some(kind) => self.operand(kind, source, depth),
                        None => self.random.u32(..name.parse::<u32>().ok()?).to_string(),
                    } + rest,
                )
            });
            text += &filled.unwrap_or_else(|| format!("{{{part}"));
        }
        text
    }
}
