from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, get_current_context, task, task_group


@task
def give(value):
    return value


@task
def echo(x, y=None):
    return [repr(x), y]


@task
def gather(values):
    return list(values)


def source(name, value):
    return give.override(task_id=name)(value)


with DAG("mapping"):
    numbers, letters = source("numbers", [1, 2, 3]), source("letters", ["a", "b"])
    gather(echo.override(task_id="product").expand(x=numbers, y=[True, False]))
    echo.override(task_id="zipped").expand(x=numbers.zip(letters))
    echo.override(task_id="filled").expand(x=numbers.zip(letters, fillvalue="-"))
    echo.override(task_id="joined").expand(x=numbers.concat(letters))
    echo.override(task_id="converted").expand(x=numbers.map(lambda n: n * 10))
    echo.override(task_id="pairs").partial(y=0).expand(x=source("object", {"k": 1, "l": 2}))
    echo.override(task_id="of_tuple").expand(x=task(task_id="tuple")(lambda: (7, 8, 9, 10))())
    echo.override(task_id="keywords").expand_kwargs(source("rows", [{"x": 1}, {"x": 2, "y": 3}]))
    echo.override(task_id="literal_keywords").expand_kwargs([{"x": "only"}])
    gather.override(task_id="after_none")(echo.override(task_id="of_none").expand(x=source("none", [])))
    BashOperator.partial(task_id="classic").expand(bash_command=["echo one", "echo two"])

    @task(map_index_template="{{ name }}")
    def odd_only(n):
        get_current_context()["name"] = f"number {n}"
        if n % 2 == 0:
            raise AirflowSkipException()
        return n

    @task(trigger_rule="none_failed")
    def sliced(values, ti):
        return [len(values), values[-1], values[::-1], values[1:], ti.xcom_pull("odd_only", map_indexes=[0, 1])]

    odd = odd_only.expand(n=numbers)
    sliced(odd)
    echo.override(task_id="chained", trigger_rule="none_failed").expand(x=odd)

with DAG("unmappable"):
    echo.expand(x=source("text", "abc"))

with DAG("mapped_groups"):

    @task
    def double(n):
        return n * 2

    @task_group
    def each(n):
        return double.override(task_id="again")(double(n))

    gather(each.expand(n=source("numbers", [1, 2, 3])))

    @task_group
    def sorting(n):
        small, large = give.override(task_id="small")(n), give.override(task_id="large")(n)
        task.branch(task_id="sort")(lambda n: "sorting.small" if n < 5 else "sorting.large")(n) >> [small, large]

    sorting.expand(n=[1, 9])
