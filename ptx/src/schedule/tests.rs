use super::*;

const BARRIER: &str = "call void @llvm.amdgcn.s.barrier()";

/// `%lane` differs between lanes and `%all` does not. In `body`, `;` ends a line and `BARRIER` is one.
fn kernel(body: &str) -> String {
    let start = "entry:; %id = call i32 @llvm.amdgcn.workitem.id.x(); %lane = icmp ult i32 %id, 32";
    let line = |line: &str| format!("{}{}\n", if line.ends_with(':') { "" } else { "  " }, line.trim());
    let lines: String = format!("{start}; {body}").replace("BARRIER", BARRIER).split(';').map(line).collect();
    format!("define amdgpu_kernel void @k(ptr addrspace(1) %p, i1 %all) {{\n{lines}}}\n")
}

fn needs_turns(ir: &str) -> bool {
    is_needed(ir, ir)
}

fn both_arms(condition: &str) -> String {
    kernel(&format!(
        "br i1 {condition}, label %a, label %b; a:; BARRIER; br label %c; b:; BARRIER; br label %c; c:; ret void"
    ))
}

fn repeated(read: &str, after: &str) -> String {
    kernel(&format!(
        "br label %a; a:; %old = phi i32 [ 0, %entry ], [ %seen, %a ]; {read}; br i1 %done, label %b, label %a; \
         b:; {after}; store i32 0, ptr addrspace(1) %p; ret void"
    ))
}

fn swap(expected: &str) -> String {
    format!(
        "%pair = cmpxchg ptr addrspace(1) %p, i32 {expected}, i32 1 monotonic monotonic; \
         %seen = extractvalue {{ i32, i1 }} %pair, 0; %done = extractvalue {{ i32, i1 }} %pair, 1"
    )
}

#[test]
fn lanes_at_different_barriers_need_it() {
    assert!(needs_turns(&both_arms("%lane")));
    assert!(!needs_turns(&both_arms("%all")));
}

#[test]
fn lanes_that_skip_a_round_need_it() {
    let skipping = |condition| {
        kernel(&format!(
            "br label %a; a:; br i1 {condition}, label %b, label %c; b:; BARRIER; br label %c; \
             c:; br i1 %all, label %a, label %d; d:; ret void"
        ))
    };
    assert!(needs_turns(&skipping("%lane")));
    assert!(!needs_turns(&skipping("%all")));
}

#[test]
fn an_early_return_before_a_loop_of_barriers_does_not() {
    assert!(!needs_turns(&kernel(
        "br i1 %lane, label %a, label %c; a:; %i = phi i32 [ 0, %entry ], [ %j, %a ]; BARRIER; %j = add i32 %i, 1; \
         %more = icmp ult i32 %j, 9; br i1 %more, label %a, label %b; b:; BARRIER; br label %c; c:; ret void"
    )));
}

#[test]
fn a_lock_needs_it_but_a_lock_free_update_does_not() {
    assert!(needs_turns(&repeated(&swap("0"), "fence seq_cst")));
    assert!(!needs_turns(&repeated(&swap("%old"), "fence seq_cst")));
}

#[test]
fn a_wait_that_a_barrier_follows_does_not() {
    assert!(!needs_turns(&repeated(&swap("0"), "BARRIER")));
}

#[test]
fn polling_needs_it_but_drawing_tickets_does_not() {
    let adding = |step| {
        format!("%seen = atomicrmw add ptr addrspace(1) %p, i32 {step} monotonic; %done = icmp ugt i32 %seen, 9")
    };
    assert!(needs_turns(&repeated(&adding(0), "fence seq_cst")));
    assert!(!needs_turns(&repeated(&adding(1), "fence seq_cst").replace("store i32 0", "store i32 %seen")));
}

#[test]
fn a_counter_that_is_reset_may_be_a_lock() {
    let adding = "%seen = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic; %done = icmp eq i32 %seen, 0";
    assert!(needs_turns(&repeated(adding, "fence seq_cst")));
}

#[test]
fn a_swap_that_may_be_repeated_after_it_succeeds_is_a_lock() {
    let also = |logic| format!("{}; %done = {logic} i1 %won, %all", swap("%old").replace("%done", "%won"));
    assert!(needs_turns(&repeated(&also("and"), "fence seq_cst")));
    assert!(!needs_turns(&repeated(&also("or"), "fence seq_cst")));
}

#[test]
fn meetings_in_two_arms_need_it_if_they_may_be_one() {
    let meetings = |condition, first: &str, second: &str| {
        let meet = |mask| format!("call void {MEET}(i32 {mask})");
        let ir = both_arms(condition).replacen(BARRIER, &meet(first), 1).replacen(BARRIER, &meet(second), 1);
        needs_turns(&ir.replace("  br i1", "  %half = icmp ult i32 %id, 16\n  br i1"))
    };
    assert!(meetings("%half", "-1", "-1") && meetings("%half", "-1", "%id"));
    assert!(!meetings("%half", "65535", "-65536") && !meetings("%lane", "-1", "-1"));
}

#[test]
fn the_quick_look_passes_over_barriers_that_all_threads_reach_once() {
    assert!(may_wait(&both_arms("%all")) && may_wait(&repeated(&swap("0"), "fence seq_cst")));
    assert!(!may_wait(&kernel("BARRIER; br i1 %lane, label %a, label %b; a:; br label %b; b:; BARRIER; ret void")));
}

#[test]
fn a_function_that_was_not_inlined_is_refused() {
    let refusals = apply(&both_arms("%lane").replace("amdgpu_kernel ", "")).unwrap_err();
    assert_eq!((refusals[0].function.as_str(), &refusals[0].problem), ("k", &not_inlined()));
}
