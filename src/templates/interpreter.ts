import type { Argument, Binary, Call, Expression, For, Member, Parameter, Statement } from "./ast.js";
import { exceeded, fail, TEMPLATE_LIMITS, unsupported } from "./errors.js";
import { applyFilter, type UserFilters } from "./filters/index.js";
import { loopVariable, MutableNamespace } from "./globals.js";
import { INCLUDE, NOTHING, parseTemplate, WITH } from "./parse.js";
import { calculate, signed } from "./python/arithmetic.js";
import { COMPARISONS } from "./python/compare.js";
import { member, slice } from "./python/members.js";
import { printed } from "./python/print.js";
import {
  asKey,
  asString,
  Callable,
  type Dict,
  dictOf,
  expected,
  itemsOf,
  type Keywords,
  OMITTED,
  own,
  type Pending,
  truthy,
  tuple,
  Undefined,
  type Value,
} from "./python/values.js";
import { Text } from "./text.js";

export interface Environment {
  lookUp(name: string): Pending<Value | undefined>;
  filters: UserFilters;
  readFile(name: string): Promise<string>;
  /** Throws once the time is up or the task has been stopped. */
  checkTime(): void;
}

const CONSTANTS: Record<string, Value> = { true: true, True: true, false: false, False: false, none: null, None: null };

/** A path such as `params.db`, for an error message. */
function labelOf(node: Expression): string | undefined {
  if (node.type === "Identifier") return node.value;
  if (node.type !== "MemberExpression" || node.computed || node.property.type !== "Identifier") return undefined;
  const subject = labelOf(node.object);
  return subject && `${subject}.${node.property.value}`;
}

/** One scope of a running template. It is asynchronous because XComs, variables and connections are. */
export class Interpreter {
  private readonly variables = new Map<string, Value>();

  constructor(
    private readonly environment: Environment,
    private readonly parent?: Interpreter,
    private readonly calls = { depth: 0 },
  ) {}

  private inner(): Interpreter {
    return new Interpreter(this.environment, this, this.calls);
  }

  async run(body: Statement[], output = new Text()): Promise<Text> {
    this.environment.checkTime();
    for (const statement of body) await this.execute(statement, output);
    return output;
  }

  private async nested(run: () => Promise<Text>): Promise<Text> {
    if (++this.calls.depth > TEMPLATE_LIMITS.nesting)
      exceeded(`macros or includes nest deeper than ${TEMPLATE_LIMITS.nesting}`);
    const output = await run();
    this.calls.depth -= 1;
    return output;
  }

  private async execute(node: Statement, output: Text): Promise<unknown> {
    switch (node.type) {
      case "Comment":
        return undefined;
      case "Break":
      case "Continue":
        return unsupported(`{% ${node.type.toLowerCase()} %}`);
      case "If":
        return this.run(truthy(await this.evaluate(node.test)) ? node.body : node.alternate, output);
      case "For":
        return this.loop(node, output);
      case "Set":
        return this.assign(node.assignee, await (node.value ? this.evaluate(node.value) : this.inner().run(node.body)));
      case "Macro":
        return this.variables.set(node.name.value, this.macro(node.args, node.body));
      case "FilterStatement":
        return output.append(printed(await this.filter(node.filter, await this.inner().run(node.body))));
      case "CallStatement": {
        if (labelOf(node.call.callee) !== WITH) {
          return output.append(printed(await this.call(node.call, this.macro(node.callerArgs ?? [], node.body))));
        }
        const scope = this.inner();
        for (const [name, value] of (await this.argumentsOf(node.call.args))[1]) scope.variables.set(name, value);
        return scope.run(node.body, output);
      }
      default:
        return output.append(printed(await this.evaluate(node)));
    }
  }

  private async loop({ loopvar, iterable, body, defaultBlock }: For, output: Text): Promise<void> {
    const withItem = async (item: Value): Promise<Interpreter> => {
      const scope = this.inner();
      await scope.assign(loopvar, item);
      return scope;
    };
    const [source, test] = iterable.type === "SelectExpression" ? [iterable.lhs, iterable.test] : [iterable];
    const items: Value[] = [];
    for (const item of [...itemsOf(await this.evaluate(source))]) {
      if (!test || truthy(await (await withItem(item)).evaluate(test))) items.push(item);
    }
    const position = { index: 0 };
    const loop = loopVariable(items, position);
    for (const item of items) {
      const scope = await withItem(item);
      scope.variables.set("loop", loop);
      await scope.run(body, output);
      position.index += 1;
    }
    if (items.length === 0) await this.inner().run(defaultBlock, output);
  }

  private async assign(target: Expression, value: Value): Promise<unknown> {
    if (target.type === "Identifier") return this.variables.set(target.value, value);
    if (target.type === "MemberExpression" && target.property.type === "Identifier" && !target.computed) {
      const subject = await this.evaluate(target.object);
      return subject instanceof MutableNamespace
        ? subject.members.set(target.property.value, value)
        : expected("a namespace()", subject);
    }
    if (target.type !== "TupleLiteral") return unsupported("this kind of assignment");
    const items = itemsOf(value);
    if (items.length !== target.value.length)
      fail(`cannot unpack ${items.length} values into ${target.value.length} names`);
    return Promise.all(target.value.map((part, at) => this.assign(part, items[at] as Value)));
  }

  private macro(parameters: Parameter[], body: Statement[]): Callable {
    // In Jinja, a macro takes further arguments if its body reads one of these names.
    const rest = /"type":"Identifier","value":"(varargs|kwargs)"/.exec(JSON.stringify(body))?.[1];
    return new Callable(async (args, keywords) => {
      const scope = this.inner();
      const unused = new Map(keywords);
      for (const [at, parameter] of parameters.entries()) {
        const name = parameter.type === "Identifier" ? parameter.value : parameter.key.value;
        let value = args[at];
        if (value === undefined && unused.delete(name)) value = keywords.get(name);
        if (value === undefined && parameter.type !== "Identifier") value = await scope.evaluate(parameter.value);
        scope.variables.set(name, value === undefined ? new Undefined(`the argument ${name} was not given`) : value);
      }
      if (unused.delete("caller")) scope.variables.set("caller", keywords.get("caller") ?? null);
      if (rest && !scope.variables.has(rest)) unsupported(`a macro's ${rest}`);
      if (unused.size > 0 || args.length > parameters.length) fail("a macro was given more arguments than it declares");
      return this.nested(() => scope.run(body));
    });
  }

  private async lookUp(name: string): Promise<Value> {
    for (let scope: Interpreter | undefined = this; scope; scope = scope.parent) {
      if (scope.variables.has(name)) return scope.variables.get(name) as Value;
    }
    const value = Object.hasOwn(CONSTANTS, name) ? CONSTANTS[name] : await this.environment.lookUp(name);
    return value === undefined ? new Undefined(`"${name}" is not defined`) : value;
  }

  async evaluate(node: Expression): Promise<Value> {
    this.environment.checkTime();
    switch (node.type) {
      case "StringLiteral":
        return Text.of(node.value, "author");
      case "FloatLiteral":
        return node.value;
      case "IntegerLiteral":
        return Number.isSafeInteger(node.value) ? BigInt(node.value) : unsupported("an integer literal above 2 ** 53");
      case "Identifier":
        return this.lookUp(node.value);
      case "ArrayLiteral":
      case "TupleLiteral": {
        const [items] = await this.argumentsOf(node.value.filter((item) => labelOf(item) !== NOTHING));
        return node.type === "ArrayLiteral" ? items : tuple(items);
      }
      case "ObjectLiteral": {
        const dict: Dict = new Map();
        for (const [key, value] of node.value) dict.set(asKey(await this.evaluate(key)), await this.evaluate(value));
        return dict;
      }
      case "UnaryExpression": {
        const operand = await this.evaluate(node.argument);
        return node.operator.value === "not" ? !truthy(operand) : signed(node.operator.value, operand);
      }
      case "BinaryExpression":
        return this.binary(node);
      case "MemberExpression":
        return this.member(node);
      case "CallExpression":
        return this.call(node);
      case "FilterExpression":
        return this.filter(node.filter, await this.evaluate(node.operand));
      case "SelectExpression":
        return truthy(await this.evaluate(node.test)) ? this.evaluate(node.lhs) : OMITTED;
      case "Ternary":
        return this.evaluate(truthy(await this.evaluate(node.condition)) ? node.trueExpr : node.falseExpr);
    }
  }

  private async binary(node: Binary): Promise<Value> {
    const { operator, left, right } = node;
    const compare = own(COMPARISONS, operator.value);
    if (left.type === "BinaryExpression" && left.operator.group === operator.group) {
      // The parser lets `~` bind as loosely as `+`, and reads `a < b < c` as `(a < b) < c`.
      const tail: Binary = { ...node, left: left.right };
      if (operator.value === "~" && /^[+-]$/.test(left.operator.value)) return this.binary({ ...left, right: tail });
      if (compare && own(COMPARISONS, left.operator.value)) return truthy(await this.binary(left)) && this.binary(tail);
    }
    const first = await this.evaluate(left);
    if (operator.value === "and") return truthy(first) ? this.evaluate(right) : first;
    if (operator.value === "or") return truthy(first) ? first : this.evaluate(right);
    const second = await this.evaluate(right);
    return compare ? compare(first, second) : calculate(operator.value, first, second);
  }

  private async member({ object, property, computed }: Member): Promise<Value> {
    const subject = await this.evaluate(object);
    if (property.type === "SliceExpression") {
      const bound = (node?: Expression): Pending => (node ? this.evaluate(node) : null);
      return slice(subject, await bound(property.start), await bound(property.stop), await bound(property.step));
    }
    const key = !computed && property.type === "Identifier" ? property.value : await this.evaluate(property);
    return member(subject, key, computed ? "item" : "attribute", labelOf(object));
  }

  private async argumentsOf(nodes: Argument[]): Promise<[Value[], Keywords]> {
    const args: Value[] = [];
    const keywords: Keywords = new Map();
    for (const node of nodes) {
      if (node.type === "KeywordArgumentExpression") keywords.set(node.key.value, await this.evaluate(node.value));
      else if (node.type === "SpreadExpression") args.push(...itemsOf(await this.evaluate(node.argument)));
      else if (node.type === "KeywordSpreadExpression") {
        for (const [key, value] of dictOf(await this.evaluate(node.argument))) keywords.set(asString(key), value);
      } else args.push(await this.evaluate(node as Expression));
    }
    return [args, keywords];
  }

  private async call({ callee, args: nodes }: Call, caller?: Callable): Promise<Value> {
    const target = await this.evaluate(callee);
    const [args, keywords] = await this.argumentsOf(nodes);
    if (labelOf(callee) === INCLUDE) return this.include(args);
    if (caller) keywords.set("caller", caller);
    return target instanceof Callable ? target.call(args, keywords) : expected("something to call", target);
  }

  /** The name must be the author's, or a value could pick any file and have it run as a template. */
  private async include([name, ...options]: Value[]): Promise<Text> {
    if (options.length > 0) unsupported("{% include %} with options");
    if (!(name instanceof Text && name.authored))
      fail("{% include %} needs a file name that is written in the template");
    const body = parseTemplate(await this.environment.readFile(name.toString()));
    return this.nested(() => this.inner().run(body));
  }

  private async filter(node: Expression, subject: Value): Promise<Value> {
    const [callee, nodes] = node.type === "CallExpression" ? [node.callee, node.args] : [node, []];
    const name = labelOf(callee) ?? unsupported("this kind of filter expression");
    return applyFilter(name, subject, ...(await this.argumentsOf(nodes)), this.environment.filters);
  }
}
