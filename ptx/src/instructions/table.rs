//! Every PTX instruction: the forms it has, and the routine in `hipify/ptx/` that computes each.
//!
//! A form reads `MODIFIERS : OPERANDS`, then `-> ROUTINE` unless the routine has the opcode's name. The first form that
//! fits is taken, and becomes the call `ROUTINE<form<dot_MODIFIER…>, TYPE…>(SOURCE…)`.
//!
//! | Modifiers | |
//! |---|---|
//! | `a\|b`, `$set` | One of these; see [`SETS`]. Types must come in the form's order, the others in any |
//! | `a?` | Optional |
//! | `~a` | Accepted, but not passed on: it cannot change the result |
//!
//! | Operands | |
//! |---|---|
//! | `u32`, `T`, `U`, `W` | A value of that type, of the first or second type modifier, or twice as wide as the first |
//! | `=T`, `=T\|pred` | The destination, and one that may have a predicate beside it |
//! | `{T}`, `{T;2}` | A vector, as long as `.v2` or `.x2` says, or of that length |
//! | `[]`, `[shared]` | An address, in the state space of the modifiers, or in that one |
//! | `part`, `=part` | 32 bits with a selector such as `.b0`, and for `vmad` a minus |
//! | `T?` | Optional |
//! | `pred!`, `=part!` | Fits only a predicate register, or only a register without a selector |
//! | `=carry`, `+carry` | The carry flag, which is not written out: only set, or also read |

pub const TYPES: &str = "pred|b1|b8|b16|b32|b64|b128|u4|u8|u16|u32|u64|s4|s8|s16|s32|s64|u2|s2|u16x2|s16x2|\
                         f16|f16x2|bf16|bf16x2|tf32|f32|f64|e4m3|e5m2|e4m3x2|e5m2x2";

pub const SETS: &[(&str, &str)] = &[
    ("$int", "u16|u32|u64|s16|s32|s64"),
    ("$long", "u32|u64|s32|s64"),
    ("$whole", "u8|u16|u32|u64|s8|s16|s32|s64"),
    ("$bits", "b16|b32|b64"),
    ("$half", "f16|f16x2|bf16|bf16x2"),
    ("$float", "f16|bf16|f32|f64"),
    ("$register", "b16|b32|b64|u16|u32|u64|s16|s32|s64|f32|f64"),
    ("$stored", "b8|b16|b32|b64|b128|u8|u16|u32|u64|s8|s16|s32|s64|f32|f64"),
    ("$round", "rn|rz|rm|rp"),
    ("$to_integer", "rni|rzi|rmi|rpi"),
    ("$compare", "eq|ne|lt|le|gt|ge|lo|ls|hi|hs|equ|neu|ltu|leu|gtu|geu|num|nan"),
    ("$order", "eq|ne|lt|le|gt|ge"),
    ("$combine", "and|or|xor"),
    ("$space", "global|shared|local|const"),
    ("$scope", "cta|cluster|gpu|sys"),
    ("$semantics", "relaxed|acquire|release|acq_rel"),
    ("$cache", "ca|cg|cs|lu|wb|wt|nc"),
    ("$evict_l1", "L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate"),
    ("$evict_l2", "L2::evict_normal|L2::evict_unchanged|L2::evict_first|L2::evict_last"),
    ("$fetch", "L2::64B|L2::128B|L2::256B"),
    ("$sparse", "sp|sp::ordered_metadata"),
    ("$word", "u32|s32"),
];

const BARRIER: &[&str] = &[
    "~warp ~sync : b32 -> sync_warp",
    "~cta? ~sync ~aligned? : u32 -> block_sync",
    "~cta? ~sync ~aligned? : u32 u32 -> counted_sync",
    "~cta? ~arrive ~aligned? : u32 u32 -> counted_arrive",
    "~cta? ~red popc|and|or ~aligned? u32|pred : =T u32 pred -> block_reduce",
    "~cta? ~red popc|and|or ~aligned? u32|pred : =T u32 u32 pred -> counted_reduce",
];

const EXTREMUM: &[&str] = &[
    "$int|u16x2|s16x2 : =T T T",
    "relu s32|s16x2 : =T T T",
    "ftz? NaN? xorsign? abs? $half|f32 : =T T T",
    "f64 : =T T T",
];

const VIDEO: &[&str] = &[
    "$word $word $word add|min|max? : =part part part u32?",
    "$word $word $word sat add? : =part! part part u32?",
    "s32 $word $word sat min|max : =part! part part u32",
];
const VIDEO_SHIFT: &[&str] = &[
    "$word $word u32 clamp|wrap add|min|max? : =part part part u32?",
    "$word $word u32 sat clamp|wrap add? : =part! part part u32?",
];
const VIDEO_LANES: &[&str] = &["$word $word $word sat|add? : =part part part u32"];
const VIDEO_LANES_SET: &[&str] = &["$word $word $order add? : =part part part u32"];

/// Sorted by opcode.
#[rustfmt::skip]
pub const INSTRUCTIONS: &[(&str, &[&str])] = &[
    ("abs", &["s16|s32|s64|f64 : =T T", "ftz? $half|f32 : =T T"]),
    ("activemask", &["b32 : =T"]),
    ("add", &[
        "$int|u16x2|s16x2 : =T T T",
        "sat s32 : =T T T",
        "cc $long : =T T T =carry -> add_cc",
        "$round? ftz? sat? f32 : =T T T",
        "$round? f64 : =T T T",
        "rn? ftz? sat? $half : =T T T",
    ]),
    ("addc", &["cc? $long : =T T T +carry"]),
    ("and", &["pred|$bits : =T T T -> bit_and"]),
    ("applypriority", &["global? ~L2::evict_normal : [] u32 -> hint"]),
    ("atom", &[
        "$semantics? $scope? global|shared? cas b16|b32|b64 : =T [] T T -> compare_and_swap",
        "$semantics? $scope? global|shared? and|or|xor|exch ~L2::cache_hint? b32|b64 : =T [] T b64?",
        "$semantics? $scope? global|shared? add|min|max ~L2::cache_hint? $long : =T [] T b64?",
        "$semantics? $scope? global|shared? inc|dec ~L2::cache_hint? u32 : =T [] T b64?",
        "$semantics? $scope? global|shared? add ~noftz? ~L2::cache_hint? $half|f32|f64 : =T [] T b64?",
    ]),
    ("bar", BARRIER),
    ("barrier", BARRIER),
    ("bfe", &["$long : =T T u32 u32"]),
    ("bfi", &["b32|b64 : =T T T u32 u32"]),
    ("bfind", &["shiftamt? $long : =u32 T"]),
    ("bmsk", &["clamp|wrap b32 : =T T T"]),
    ("bra", &["~uni? : label"]),
    ("brev", &["b32|b64 : =T T"]),
    ("brkpt", &[": -> trap"]),
    ("clz", &["b32|b64 : =u32 T"]),
    ("cnot", &["$bits : =T T"]),
    ("copysign", &["f32|f64 : =T T T"]),
    ("cos", &["approx ftz? f32 : =T T"]),
    ("cp", &[
        "~async ~ca|cg ~shared ~global ~L2::cache_hint ~$fetch? : [shared] [global] u32 b64 -> copy_with_policy",
        "~async ~ca|cg ~shared ~global ~L2::cache_hint ~$fetch? : [shared] [global] u32 pred! b64 -> copy_unless",
        "~async ~ca|cg ~shared ~global ~L2::cache_hint ~$fetch? : [shared] [global] u32 u32 b64 -> copy",
        "~async ~ca|cg ~shared ~global ~$fetch? : [shared] [global] u32 pred! -> copy_unless",
        "~async ~ca|cg ~shared ~global ~$fetch? : [shared] [global] u32 u32? -> copy",
        "~async ~commit_group|wait_all : -> hint",
        "~async ~wait_group : u32 -> hint",
        "~async ~mbarrier ~arrive noinc? shared? ~b64 : [] -> mbarrier_copies_done",
    ]),
    ("createpolicy", &[
        "~fractional ~$evict_l2 ~$evict_l2? b64 : =T f32? -> cache_policy",
        "~range global? ~$evict_l2 ~$evict_l2? b64 : =T [] u32 u32 -> cache_policy",
        "~cvt ~L2 b64 : =T T -> cache_policy",
    ]),
    ("cvt", &[
        "sat? $whole $whole : =T U",
        "$to_integer ftz? sat? $whole $float : =T U",
        "$round ftz? sat? $float $whole : =T U",
        "$round|$to_integer? ftz? sat? $float $float : =T U",
        "rn|rz relu? satfinite? f16|bf16 f32 : =T U",
        "rn|rz relu? satfinite? f16x2|bf16x2 f32 : =T U U -> cvt_pair",
        "rna|rn|rz relu? satfinite? tf32 f32 : =T U",
        "rn satfinite relu? e4m3x2|e5m2x2 f32 : =T U U -> cvt_pair",
        "rn satfinite relu? e4m3x2|e5m2x2 f16x2 : =T U -> cvt_both",
        "rn relu? f16x2 e4m3x2|e5m2x2 : =T U -> cvt_both",
        "~pack ~sat u16|s16 ~s32 : =u32 s32 s32 -> cvt_pack",
        "~pack ~sat u2|s2|u4|s4|u8|s8 ~s32 ~b32 : =u32 s32 s32 b32 -> cvt_pack",
    ]),
    ("cvta", &["to $space u32|u64 : =T pointer -> to_space", "$space u64 : =pointer pointer -> to_generic"]),
    ("discard", &["global? ~L2 : [] u32 -> hint"]),
    ("div", &["$int : =T T T", "approx|full|$round ftz? f32 : =T T T", "$round f64 : =T T T"]),
    ("dp2a", &["lo|hi $word $word : =u32 T U u32"]),
    ("dp4a", &["$word $word : =u32 T U u32"]),
    ("elect", &["~sync : =u32|pred b32"]),
    ("ex2", &["approx ftz? $half|f32 : =T T"]),
    ("exit", &[": -> exit_thread"]),
    ("fence", &["sc|acq_rel|acquire|release? $scope :", "~proxy ~alias :"]),
    ("fma", &["$round ftz? sat? f32 : =T T T T", "$round f64 : =T T T T", "rn ftz? sat|relu? $half : =T T T T"]),
    ("fns", &["b32 : =T T u32 s32"]),
    // Kernels of a stream never overlap, so there is nothing to wait for.
    ("griddepcontrol", &["~launch_dependents|wait : -> hint"]),
    ("isspacep", &["global|shared|local : =pred pointer"]),
    ("ld", &[
        "weak|volatile|cv|relaxed|acquire? ~mmio? $scope? $space? $cache? $cache? ~$evict_l1? ~$evict_l2? \
         ~L2::cache_hint? ~$fetch? v2|v4? $stored : ={T} [] b64?",
    ]),
    ("ldmatrix", &["~sync ~aligned ~m8n8 x1|x2|x4 trans? shared? ~b16 : ={b32} []"]),
    ("ldu", &["global? v2|v4? $stored : ={T} [] -> ld"]),
    ("lg2", &["approx ftz? f32 : =T T"]),
    ("lop3", &["b32 : =T T T T u32", "and|or b32 : =T|pred T T T u32 pred"]),
    ("mad", &[
        "lo|hi $int : =T T T T",
        "hi sat s32 : =T T T T",
        "wide u16|u32|s16|s32 : =W T T W -> mad_wide",
        "lo|hi cc $long : =T T T T =carry -> mad_cc",
        "$round ftz? sat? f32 : =T T T T -> fma",
        "$round f64 : =T T T T -> fma",
    ]),
    ("mad24", &["lo|hi $word : =T T T T", "hi sat s32 : =T T T T"]),
    ("madc", &["lo|hi cc? $long : =T T T T +carry"]),
    ("match", &["any ~sync b32|b64 : =b32 T b32 -> match_any", "all ~sync b32|b64 : =b32|pred T b32 -> match_all"]),
    ("max", EXTREMUM),
    ("mbarrier", &[
        "~init shared? ~b64 : [] u32 -> mbarrier_init",
        "~inval shared? ~b64 : [] -> hint",
        "arrive|arrive_drop ~noComplete? ~release|relaxed? ~cta? shared? ~b64 : =b64 [] u32? -> mbarrier_arrive",
        "~test_wait|try_wait parity? ~acquire|relaxed? ~cta? shared? ~b64 : =pred [] b64 u32? -> mbarrier_test",
        "~pending_count ~b64 : =u32 b64 -> mbarrier_pending",
    ]),
    ("membar", &["cta|gl|sys : -> fence", "~proxy ~alias : -> fence"]),
    ("min", EXTREMUM),
    ("mma", &[
        "~sync ~aligned ~m16n8k8 ~row ~col f32 f16|bf16 f16|bf16 f32 : ={T;4} {b32;2} {b32;1} {T;4}",
        "~sync ~aligned ~m16n8k16 ~row ~col f32 f16|bf16 f16|bf16 f32 : ={T;4} {b32;4} {b32;2} {T;4}",
        "~sync ~aligned ~m16n8k8 ~row ~col f16 f16 f16 f16 : ={f16x2;2} {b32;2} {b32;1} {f16x2;2}",
        "~sync ~aligned ~m16n8k16 ~row ~col f16 f16 f16 f16 : ={f16x2;2} {b32;4} {b32;2} {f16x2;2}",
        "~sync ~aligned ~m16n8k4 ~row ~col f32 tf32 tf32 f32 : ={T;4} {b32;2} {b32;1} {T;4}",
        "~sync ~aligned ~m16n8k8 ~row ~col f32 tf32 tf32 f32 : ={T;4} {b32;4} {b32;2} {T;4}",
        "~sync ~aligned ~m16n8k16 ~row ~col f32 e4m3|e5m2 e4m3|e5m2 f32 : ={T;4} {b32;2} {b32;1} {T;4}",
        "~sync ~aligned ~m16n8k32 ~row ~col f32 e4m3|e5m2 e4m3|e5m2 f32 : ={T;4} {b32;4} {b32;2} {T;4}",
        "~sync ~aligned ~m16n8k16 ~row ~col f16 e4m3|e5m2 e4m3|e5m2 f16 : ={f16x2;2} {b32;2} {b32;1} {f16x2;2}",
        "~sync ~aligned ~m16n8k32 ~row ~col f16 e4m3|e5m2 e4m3|e5m2 f16 : ={f16x2;2} {b32;4} {b32;2} {f16x2;2}",
        "~sync ~aligned ~m8n8k16 ~row ~col satfinite? s32 s8|u8 s8|u8 s32 : ={T;2} {b32;1} {b32;1} {T;2}",
        "~sync ~aligned ~m16n8k16 ~row ~col satfinite? s32 s8|u8 s8|u8 s32 : ={T;4} {b32;2} {b32;1} {T;4}",
        "~sync ~aligned ~m16n8k32 ~row ~col satfinite? s32 s8|u8 s8|u8 s32 : ={T;4} {b32;4} {b32;2} {T;4}",
        "~sync ~aligned ~m8n8k32 ~row ~col satfinite? s32 s4|u4 s4|u4 s32 : ={T;2} {b32;1} {b32;1} {T;2}",
        "~sync ~aligned ~m16n8k32 ~row ~col satfinite? s32 s4|u4 s4|u4 s32 : ={T;4} {b32;2} {b32;1} {T;4}",
        "~sync ~aligned ~m16n8k64 ~row ~col satfinite? s32 s4|u4 s4|u4 s32 : ={T;4} {b32;4} {b32;2} {T;4}",
        "~sync ~aligned ~m8n8k128 ~row ~col xor|and ~popc s32 b1 b1 s32 : ={T;2} {b32;1} {b32;1} {T;2}",
        "~sync ~aligned ~m16n8k128 ~row ~col xor|and ~popc s32 b1 b1 s32 : ={T;4} {b32;2} {b32;1} {T;4}",
        "~sync ~aligned ~m16n8k256 ~row ~col xor|and ~popc s32 b1 b1 s32 : ={T;4} {b32;4} {b32;2} {T;4}",
        "~sync ~aligned ~m8n8k4 ~row ~col $round? f64 f64 f64 f64 : ={T;2} {T;1} {T;1} {T;2} -> mma_double",
        "~sync ~aligned ~m8n8k4 row|col row|col f32 f16 f16 f32 : ={T;8} {b32;2} {b32;2} {T;8} -> mma_quad_pairs",
        "~sync ~aligned ~m8n8k4 row|col row|col f32 f16 f16 f16 : ={T;8} {b32;2} {b32;2} {f16x2;4} -> mma_quad_pairs",
        "~sync ~aligned ~m8n8k4 row|col row|col f16 f16 f16 f16 : ={f16x2;4} {b32;2} {b32;2} {f16x2;4} -> mma_quad_pairs",
        "~$sparse ~sync ~aligned ~m16n8k16 ~row ~col f32 f16|bf16 f16|bf16 f32 : ={T;4} {b32;2} {b32;2} {T;4} b32 u32 -> mma_sparse",
        "~$sparse ~sync ~aligned ~m16n8k32 ~row ~col f32 f16|bf16 f16|bf16 f32 : ={T;4} {b32;4} {b32;4} {T;4} b32 u32 -> mma_sparse",
        "~$sparse ~sync ~aligned ~m16n8k16 ~row ~col f16 f16 f16 f16 : ={f16x2;2} {b32;2} {b32;2} {f16x2;2} b32 u32 -> mma_sparse",
        "~$sparse ~sync ~aligned ~m16n8k32 ~row ~col f16 f16 f16 f16 : ={f16x2;2} {b32;4} {b32;4} {f16x2;2} b32 u32 -> mma_sparse",
        "~$sparse ~sync ~aligned ~m16n8k8 ~row ~col f32 tf32 tf32 f32 : ={T;4} {b32;2} {b32;2} {T;4} b32 u32 -> mma_sparse",
        "~$sparse ~sync ~aligned ~m16n8k16 ~row ~col f32 tf32 tf32 f32 : ={T;4} {b32;4} {b32;4} {T;4} b32 u32 -> mma_sparse",
        "~$sparse ~sync ~aligned ~m16n8k64 ~row ~col f32 e4m3|e5m2 e4m3|e5m2 f32 : ={T;4} {b32;4} {b32;4} {T;4} b32 u32 -> mma_sparse",
        "~$sparse ~sync ~aligned ~m16n8k32 ~row ~col satfinite? s32 s8|u8 s8|u8 s32 : ={T;4} {b32;2} {b32;2} {T;4} b32 u32 -> mma_sparse",
        "~$sparse ~sync ~aligned ~m16n8k64 ~row ~col satfinite? s32 s8|u8 s8|u8 s32 : ={T;4} {b32;4} {b32;4} {T;4} b32 u32 -> mma_sparse",
        "~$sparse ~sync ~aligned ~m16n8k64 ~row ~col satfinite? s32 s4|u4 s4|u4 s32 : ={T;4} {b32;2} {b32;2} {T;4} b32 u32 -> mma_sparse",
        "~$sparse ~sync ~aligned ~m16n8k128 ~row ~col satfinite? s32 s4|u4 s4|u4 s32 : ={T;4} {b32;4} {b32;4} {T;4} b32 u32 -> mma_sparse",
    ]),
    ("mov", &[
        "b16 : =T {b8;2} -> pack",
        "b32 : =T {b16;2} -> pack",
        "b32 : =T {b8;4} -> pack",
        "b64 : =T {b32;2} -> pack",
        "b64 : =T {b16;4} -> pack",
        "b128 : =T {b64;2} -> pack",
        "b128 : =T {b32;4} -> pack",
        "b16|b32|b64|b128 : ={half;2} T -> unpack_halves",
        "b32|b64|b128 : ={quarter;4} T -> unpack_quarters",
        "v2|v4? pred|b128|$register : ={T} {T}",
    ]),
    ("movmatrix", &["~sync ~aligned ~m8n8 ~trans ~b16 : =b32 b32"]),
    ("mul", &[
        "lo|hi $int : =T T T",
        "wide u16|u32|s16|s32 : =W T T -> mul_wide",
        "$round? ftz? sat? f32 : =T T T",
        "$round? f64 : =T T T",
        "rn? ftz? sat? $half : =T T T",
    ]),
    ("mul24", &["lo|hi $word : =T T T"]),
    ("nanosleep", &["u32 : T"]),
    ("neg", &["s16|s32|s64|f64 : =T T", "ftz? $half|f32 : =T T"]),
    ("not", &["pred|$bits : =T T -> bit_not"]),
    ("or", &["pred|$bits : =T T T -> bit_or"]),
    ("pmevent", &["~mask? : u32 -> hint"]),
    ("popc", &["b32|b64 : =u32 T"]),
    ("prefetch", &["global|local? ~L1|L2|$evict_l2 : [] -> hint"]),
    ("prefetchu", &["~L1 : [] -> hint"]),
    ("prmt", &["f4e|b4e|rc8|ecl|ecr|rc16? b32 : =T T T T"]),
    ("rcp", &["approx|$round ftz? f32|f64 : =T T"]),
    ("red", &[
        "relaxed|release? $scope? global|shared? and|or|xor ~L2::cache_hint? b32|b64 : [] T b64? -> atom",
        "relaxed|release? $scope? global|shared? add|min|max ~L2::cache_hint? $long : [] T b64? -> atom",
        "relaxed|release? $scope? global|shared? inc|dec ~L2::cache_hint? u32 : [] T b64? -> atom",
        "relaxed|release? $scope? global|shared? add ~noftz? ~L2::cache_hint? $half|f32|f64 : [] T b64? -> atom",
    ]),
    ("redux", &["~sync add|min|max $word : =T T b32", "~sync and|or|xor b32 : =T T b32"]),
    ("rem", &["$int : =T T T"]),
    ("rsqrt", &["approx ftz? f32|f64 : =T T"]),
    ("sad", &["$int : =T T T T"]),
    ("selp", &["$register : =T T T pred"]),
    ("set", &[
        "$compare ftz? u16|s16|u32|s32|$half|f32 $register|$half : =T U U",
        "$compare $combine ftz? u16|s16|u32|s32|$half|f32 $register|$half : =T U U pred",
    ]),
    ("setp", &["$compare ftz? $register|$half : =pred|pred T T", "$compare $combine ftz? $register|$half : =pred|pred T T pred"]),
    ("shf", &["l|r clamp|wrap b32 : =T T T u32"]),
    ("shfl", &["~sync up|down|bfly|idx b32 : =T|pred T u32 u32 b32", "up|down|bfly|idx b32 : =T|pred T u32 u32"]),
    ("shl", &["$bits : =T T u32"]),
    ("shr", &["$bits|$int : =T T u32"]),
    ("sin", &["approx ftz? f32 : =T T"]),
    ("slct", &["ftz? $register s32|f32 : =T T T U"]),
    ("sqrt", &["approx|$round ftz? f32 : =T T", "$round f64 : =T T"]),
    ("st", &[
        "weak|volatile|relaxed|release? ~mmio? $scope? global|shared|local? $cache? ~$evict_l1? ~$evict_l2? \
         ~L2::cache_hint? v2|v4? $stored : [] {T} b64?",
    ]),
    ("stmatrix", &["~sync ~aligned ~m8n8 x1|x2|x4 trans? shared? ~b16 : [] {b32}"]),
    ("sub", &[
        "$int : =T T T",
        "sat s32 : =T T T",
        "cc $long : =T T T =carry -> sub_cc",
        "$round? ftz? sat? f32 : =T T T",
        "$round? f64 : =T T T",
        "rn? ftz? sat? $half : =T T T",
    ]),
    ("subc", &["cc? $long : =T T T +carry"]),
    ("szext", &["clamp|wrap $word : =T T u32"]),
    ("tanh", &["approx $half|f32 : =T T"]),
    ("testp", &["finite|infinite|number|notanumber|normal|subnormal f32|f64 : =pred T"]),
    ("trap", &[":"]),
    ("vabsdiff", VIDEO),
    ("vabsdiff2", VIDEO_LANES),
    ("vabsdiff4", VIDEO_LANES),
    ("vadd", VIDEO),
    ("vadd2", VIDEO_LANES),
    ("vadd4", VIDEO_LANES),
    ("vavrg2", VIDEO_LANES),
    ("vavrg4", VIDEO_LANES),
    ("vmad", &["$word $word $word po? sat? shr7|shr15? : =part part part part"]),
    ("vmax", VIDEO),
    ("vmax2", VIDEO_LANES),
    ("vmax4", VIDEO_LANES),
    ("vmin", VIDEO),
    ("vmin2", VIDEO_LANES),
    ("vmin4", VIDEO_LANES),
    ("vote", &["~sync? all|any|uni pred : =T T b32?", "~sync? ballot b32 : =T pred b32?"]),
    ("vset", &["$word $word $order add|min|max? : =part part part u32?"]),
    ("vset2", VIDEO_LANES_SET),
    ("vset4", VIDEO_LANES_SET),
    ("vshl", VIDEO_SHIFT),
    ("vshr", VIDEO_SHIFT),
    ("vsub", VIDEO),
    ("vsub2", VIDEO_LANES),
    ("vsub4", VIDEO_LANES),
    ("xor", &["pred|$bits : =T T T -> bit_xor"]),
];

/// Each with the C++ expression that reads it.
pub const SPECIAL_REGISTERS: &[(&str, &str)] = &[
    ("%clock", "u32(cycles())"),
    ("%clock64", "cycles()"),
    ("%clock_hi", "u32(cycles() >> 32)"),
    ("%ctaid.x", "blockIdx.x"),
    ("%ctaid.y", "blockIdx.y"),
    ("%ctaid.z", "blockIdx.z"),
    ("%dynamic_smem_size", "dynamic_shared_bytes()"),
    ("%globaltimer", "nanoseconds()"),
    ("%globaltimer_hi", "u32(nanoseconds() >> 32)"),
    ("%globaltimer_lo", "u32(nanoseconds())"),
    ("%laneid", "lane()"),
    ("%lanemask_eq", "(1u << lane())"),
    ("%lanemask_ge", "(~0u << lane())"),
    ("%lanemask_gt", "(~1u << lane())"),
    ("%lanemask_le", "~(~1u << lane())"),
    ("%lanemask_lt", "~(~0u << lane())"),
    ("%nctaid.x", "gridDim.x"),
    ("%nctaid.y", "gridDim.y"),
    ("%nctaid.z", "gridDim.z"),
    ("%ntid.x", "blockDim.x"),
    ("%ntid.y", "blockDim.y"),
    ("%ntid.z", "blockDim.z"),
    ("%nwarpid", "64u"),
    ("%tid.x", "threadIdx.x"),
    ("%tid.y", "threadIdx.y"),
    ("%tid.z", "threadIdx.z"),
    ("%warpid", "(thread_rank() / 32)"),
];

const NEWER_GPU: &str = "this code is for sm_90 or later: set compute-capability to 8.9 or less, so that the program \
                         takes its path for older GPUs";

/// What has no counterpart: opcodes, modifiers or special registers; what they are; and the way out.
#[rustfmt::skip]
pub const REFUSED: &[(&str, &str, &str)] = &[
    ("wgmma|setmaxnreg", "warpgroups", NEWER_GPU),
    ("tcgen05", "tensor memory", NEWER_GPU),
    ("bulk|tensormap|expect_tx|complete_tx", "the tensor memory accelerator", NEWER_GPU),
    (
        "cluster|shared::cluster|mapa|getctarank|clusterlaunchcontrol|%clusterid|%nclusterid|%cluster_ctaid|\
         %cluster_nctaid|%cluster_ctarank|%cluster_nctarank|%is_explicit_cluster",
        "thread block clusters",
        NEWER_GPU,
    ),
    ("multimem", "multicast memory", NEWER_GPU),
    ("block_scale|e2m1|e2m1x2|e2m3x2|e3m2x2|ue8m0x2", "block-scaled number formats", NEWER_GPU),
    ("wmma", "NVIDIA's private fragment layout", "use `nvcuda::wmma` or `mma.sync`"),
    ("tex|tld4|txq|suld|sust|sured|suq|istypep", "NVIDIA's texture handles", "use the C++ texture and surface functions"),
    ("call|ret|brx|alloca|stacksave|stackrestore|param", "PTX's calling convention", "write this part in C++"),
    // There the GPUs contradict PTX's manual.
    ("vadd|vsub|vabsdiff|vmin|vmax|vshl|vshr", "NVIDIA's own way of saturating before a merge, `.min` or `.max`", "saturate in an instruction of its own"),
    ("%smid|%nsmid|%gridid|%total_smem_size", "NVIDIA's numbering of hardware", "use `blockIdx`, or pass the value to the kernel"),
];
