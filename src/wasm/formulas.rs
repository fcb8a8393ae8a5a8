//! Compiles formulas. Both builds have these bindings, because they decide a result's data type.

use super::boundary::{json_to_js, parse_argument};
use crate::compute::{Program, Term};
use crate::dtype::{DataType, description};
use crate::json::{self, Value};
use crate::prelude::*;
use wasm_bindgen::prelude::*;

/// Parses a data type in any spelling of the JavaScript API, and ignores its byte order.
pub fn dtype_of(description: &Value) -> Result<DataType> {
    Ok(description::parse(description)?.0)
}

/// Compiles a list of nodes, which `FormulaNode` in js/core/formulas.ts describes. Returns the
/// program and the term of each node. `on_name` is called with each operand that a formula names.
///
/// A node whose data type cannot be computed on gets an error in place of its term. So it fails
/// only the formulas that use it.
pub fn compile(
    nodes: &Value,
    on_name: &mut dyn FnMut(&str),
) -> Result<(Program, Vec<Result<Term>>)> {
    let mut program = Program::default();
    let mut terms: Vec<Result<Term>> = Vec::new();
    for node in json::list(nodes, "the formulas")? {
        let term_at = |index: &Value| terms[index.as_u64().unwrap_or_default() as usize].clone();
        let term = if let Some(text) = json::text(node, "text") {
            program.formula(text, &mut |name| {
                let Some(index) = json::member(&node["operands"], name) else {
                    return Ok(None);
                };
                on_name(name);
                let term = term_at(index).map_err(|error| error.with_context(name))?;
                Ok(Some(term))
            })
        } else if let Some(index) = json::member(node, "cast") {
            program.cast(&term_at(index)?, &dtype_of(&node["dtype"])?)
        } else {
            let input = node["input"].as_u64().unwrap_or_default() as usize;
            program.input(input, &dtype_of(&node["dtype"])?)
        };
        terms.push(term);
    }
    Ok((program, terms))
}

/// The data type of the last node, and the names of the operands that the formulas use.
#[wasm_bindgen(
    js_name = describeFormula,
    unchecked_return_type = "{ dtype: DataType; names: string[] }"
)]
pub fn describe_formula(nodes_json: &str) -> Result<JsValue> {
    let mut names: Vec<Value> = Vec::new();
    let nodes = parse_argument(nodes_json)?;
    let (_, mut terms) = compile(&nodes, &mut |name| names.push(name.into()))?;
    let last = terms.pop().expect("there is a formula")?;
    Ok(json_to_js(&json::object([
        ("dtype", description::describe(&last.dtype)),
        ("names", Value::Array(names)),
    ])))
}
