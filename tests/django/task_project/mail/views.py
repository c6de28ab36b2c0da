from mail.api import task


@task
def beside_a_view():
    return "found"
