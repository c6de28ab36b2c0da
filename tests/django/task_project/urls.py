import mail.views  # noqa: F401

urlpatterns = []
