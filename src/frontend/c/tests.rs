//! What the procedure IR says of the functions and the variables of a unit.

use super::{LinkedUnit, SourceFile};
use crate::ir::Number;
use crate::procedure::prove::{self, Folded};
use crate::procedure::{BytesRoutine, Definition, ExprKind, Global, GlobalId, Member, Program, Routine, TypeKind};

/// Checks the program that the code makes. Only a function that is added to it is asked for.
fn with_program(code: &str, check: impl FnOnce(&LinkedUnit)) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("code.c");
    std::fs::write(&path, format!("{code}\nvoid last(void) {{}}\n")).unwrap();
    let mut source = SourceFile::new(path);
    source.functions = vec!["last".to_owned()];
    check(source.parse().unwrap().functions()[0].program());
}

fn global<'p>(program: &'p LinkedUnit, name: &str) -> &'p Global {
    program.global((0..program.global_count()).map(GlobalId::new).find(|id| program.name(*id) == name).unwrap())
}

/// Each item of an initial value as its offset in bits and its value, such as `32=7`.
fn items(Global { module, code, definition, object, .. }: &Global) -> Option<String> {
    let Definition::Data(Some(value)) = *definition else { panic!("it has no initial value") };
    let ExprKind::Aggregate { items, slots, .. } = &code[value].kind else { panic!("it is no aggregate") };
    let mut texts = Vec::new();
    for (slot, &item) in slots.as_ref()?.iter().zip(&items.exprs) {
        let (mut ty, mut bit) = (module[*object].ty, 0);
        for member in &slot.path {
            match (*member, module[ty].kind) {
                (Member::Field(record, index), _) => {
                    let field = module[record].fields[index];
                    (ty, bit) = (field.ty, bit + field.offset? * 8 + field.bit_field.map_or(0, |it| it.shift.into()));
                }
                (Member::Element(index), TypeKind::Array { element, .. }) => {
                    (ty, bit) = (element, bit + index * module[element].size? * 8);
                }
                _ => panic!("only an array has elements"),
            }
        }
        texts.push(match (&code[item].kind, prove::fold(module, code, item)) {
            (ExprKind::Bytes(bytes), _) => format!("{bit}={bytes:?}"),
            (_, Folded::Constant(Some(Number::Int(value)))) => format!("{bit}={value}"),
            _ => format!("{bit}=?"),
        });
    }
    Some(texts.join(" "))
}

#[test]
#[cfg(all(target_os = "linux", target_endian = "little"))]
fn items_go_where_c_puts_them() {
    let cases = [
        ("unsigned char v[2][2] = {1, 2, {259}}", Some("0=1 8=2 16=3")),
        ("struct { char a, b[2], c; } v = {.b[1] = 1, 2, .a = 3, 4}", Some("16=1 24=2 0=3 8=4")),
        ("struct { unsigned a : 3, : 2, b : 6, : 0; _Bool c : 1, d : 1; } v = {1, 2, 3, 0}", Some("0=1 5=2 32=1 33=0")),
        ("struct { union { short s; char c[2]; }; char t[3]; } v = {.c = {1}, \"a\\n\"}", Some("0=1 16=[97, 10, 0]")),
        ("char v[] = {[1 ... 2] = 5, 6, [1] = 7}", Some("8=5 16=5 24=6 8=7")),
        ("struct p { char x, y; }; struct { struct p p; char z; } v = {(struct p){1, 2}, 3}", Some("0=? 16=3")),
        ("struct { char a[2]; } v = {.a[1] = 1, .a = {2}}", None),
        ("struct { char a[2]; } v = {.a = \"a\", .a[1] = 2}", None),
        ("union { char a; short b; } v = {.b = 257, .a = 2}", None),
        ("struct { char a, rest[]; } v = {1, {2}}", None),
        ("char v[1] = {1, 2}", None),
    ];
    for (code, expected) in cases {
        with_program(&format!("{code};"), |program| {
            assert_eq!(items(global(program, "v")).as_deref(), expected, "{code}")
        });
    }
}

#[test]
fn an_address_is_taken_unless_every_use_is_seen_to_keep_it() {
    let code = r#"
        static int indexed[2], decayed[2], addressed, skipped, named, listed, *list[] = {&listed};
        static struct { int n, a[2]; } kept, given;
        static void called(void *p) {} static void passed(void) {} __attribute__((constructor)) static void early(void) {}
        int f(int i) { called(decayed); called(&addressed); called(given.a); called(passed); __asm__("incl named");
            return indexed[i] + *indexed + kept.a[i] + kept.n + sizeof indexed; }
        void g(void) { int x __attribute__((cleanup(called))) = skipped; }"#;
    with_program(code, |program| {
        let is_taken = |name: &&str| global(program, name).is_address_taken;
        let taken = ["decayed", "addressed", "skipped", "named", "listed", "given", "passed", "early", "called"];
        assert_eq!(taken.iter().find(|name| !is_taken(name)), None);
        assert_eq!(["indexed", "kept", "list", "f"].into_iter().find(is_taken), None);
    });
}

#[test]
fn each_name_has_the_kind_of_definition_that_the_unit_gives_it() {
    let code = "#include <string.h>
        int zero; extern const int free_standing, in_table, also_member; struct s { int also_member; };
        const int *table[] = {&in_table}; char *strdup(const char *s) { return 0; } long toupper(long);
        __attribute__((weak)) void hook(void) {} void sink(int, int *) __attribute__((nonnull(2)));
        void unread(void) { end: end:; } int f(void) { return strlen(\"\") + free_standing; }";
    with_program(code, |program| {
        let expected = [
            ("zero", Definition::Data(None)),
            ("strlen", Definition::Routine(Routine::Bytes(BytesRoutine::Strlen))),
            ("strdup", Definition::Function),
            ("toupper", Definition::External),
            ("unread", Definition::Unreadable),
        ];
        assert_eq!(expected.map(|(name, _)| (name, global(program, name).definition)), expected);
        assert_eq!(["hook", "f"].map(|name| global(program, name).is_replaceable), [true, false]);
        let constants = ["free_standing", "in_table", "also_member"];
        assert_eq!(constants.map(|name| global(program, name).is_redirectable), [true, false, false]);
        assert_eq!(global(program, "sink").non_null_parameters, 0b10);
    });
}
