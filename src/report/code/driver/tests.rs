//! Drivers for tests that are made by hand, with values that a generator would seldom choose.

use super::Driver;
use crate::analysis::c::{Function, SourceFile, TestCall, TranslationUnit};
use crate::ir::{IntType, Number, Sort};
use crate::procedure::{
    Block, BlockId, BlockOrigin, Datum, Expected, GlobalId, Output, Program, Scalar, Step, Stub, StubCall, Test,
    TypeRef,
};
use crate::report::content::calls::assignments;

const BYTE: Sort = Sort::Int(IntType::unsigned(8));
const INT: Sort = Sort::Int(IntType::signed(32));
const POINTER: Sort = Sort::Pointer(IntType::unsigned(64));

const CODE: &str = "
enum mode { OFF, ON };
struct port { const int id; enum mode mode; int (*poll)(int); unsigned char low : 3, high : 5; char name[7]; float gain; };
struct port model; int number; struct port *pointer; int (poller)(int);
int sense(int channel, int *out);
int serve(struct port *port) {
    int level;
    number = sense(2, &level) + port->poll(level);
    return port->id && port->mode == ON && port->high == 9 && port->name[1] == 'b';
}";

fn read() -> TranslationUnit {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("code.c"), CODE).unwrap();
    SourceFile::new(folder.path().join("code.c")).parse().unwrap()
}

fn id(function: &Function, name: &str) -> GlobalId {
    (0..function.program().global_count()).map(GlobalId::new).find(|id| function.program().name(*id) == name).unwrap()
}

fn int(value: i128) -> Scalar {
    Scalar::Number(Number::Int(value))
}

fn test(function: &Function) -> Test {
    // The block has the type of the variable with this name.
    let block = |origin, like: &str, values: &[(i64, Sort, Scalar)]| {
        let (module, global) = (id(function, like), function.program().global(id(function, like)));
        let values = values.iter().map(|&(offset, sort, value)| Datum { offset, sort, value, is_initial: false });
        let ty = TypeRef { module, ty: global.module[global.object].ty };
        Block { origin, step: 0, ty, extent: 0..1, alignment: 1, is_freed: false, values: values.collect() }
    };
    let to = |block| Scalar::Address(BlockId::new(block), 0);
    let port = [
        (0, INT, int(7)),
        (4, INT, int(1)),
        (8, POINTER, to(2)),
        (16, BYTE, int(9 << 3)),
        (17, BYTE, int(b'a'.into())),
        (18, BYTE, int(b'b'.into())),
        (24, INT, int(0x3f80_0000)),
    ];
    let number = |value| Some(Expected::Number(Number::Int(value)));
    let output = Output { block: BlockId::new(3), offset: 0, sort: INT, value: Expected::Number(Number::Int(11)) };
    Test {
        function: function.global_id(),
        steps: vec![Step { repeats: 1, result: number(1), outputs: vec![output] }],
        blocks: vec![
            block(BlockOrigin::Argument(0), "pointer", &[(0, POINTER, to(1))]),
            block(BlockOrigin::Pointee, "model", &port),
            block(BlockOrigin::Function, "poller", &[]),
            block(BlockOrigin::Global(id(function, "number")), "number", &[]),
            block(BlockOrigin::Result(0), "number", &[(0, INT, int(5))]),
            block(BlockOrigin::Output { call: 0, argument: 1 }, "number", &[(0, INT, int(0))]),
            block(BlockOrigin::Result(1), "number", &[(0, INT, int(6))]),
        ],
        stub_calls: vec![
            StubCall { stub: Stub::External(id(function, "sense")), arguments: vec![number(2), None], is_pure: false },
            StubCall { stub: Stub::Pointed(BlockId::new(2)), arguments: vec![number(0)], is_pure: false },
        ],
        failing_allocations: Vec::new(),
        error_numbers: Vec::new(),
        needs_fresh_process: false,
    }
}

#[test]
fn each_value_goes_to_the_member_that_fits() {
    let units = [read()];
    let function = &units[0].functions()[0];
    let call = TestCall::confirmed(function, test(function), Default::default(), vec!["`a */ b` true".to_owned()]);
    let mut driver = Driver::new(&units);
    driver.add(std::slice::from_ref(&call));
    let text = driver.to_c();
    for line in [
        "/* Shows `a * / b` true. */",
        "struct port *port = mcdc_new(sizeof *port);",
        "MCDC_PUT(&port->id, int, 7);",
        "port->mode = ON;",
        "port->poll = test_serve_1_poll;",
        "port->high = 9;",
        "MCDC_BYTES(port->name, \"ab\");",
        "MCDC_PUT((char *)port + 24, int, 1065353216);",
        "MCDC_EXPECT(\"sense\", 1, test_serve_1_sense);",
        "*arg2 = 0;",
        "MCDC_CHECK_INT(serve(port), 1);",
        "MCDC_CHECK_INT(number, 11);",
    ] {
        assert!(text.lines().any(|it| it.trim() == line), "{line}\n{text}");
    }
    assert_eq!(
        assignments(&call),
        "`port = non-null`, `port->id = 7`, `port->mode = ON`, `port->poll = non-null`, `port->low = 0`, \
         `port->high = 9`, `port->name[0] = 97`, `port->name[1] = 98`, `*(int32_t *)((char *)port + 24) = 1065353216`, \
         `sense(2, &level) = 5`, `*sense(2, &level).arg2 = 0`, `port->poll(level) = 6`"
    );
}
