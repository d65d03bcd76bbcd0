// error: requires an `unsafe impl`
struct List;

impl<Any> ecs::__private::Nth<1, 0, Any> for List {
    type Type = &'static u8;
}

fn main() {}
