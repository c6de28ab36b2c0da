"""A Griffe extension that shows the public names as users meet them, without postroom's inner workings."""

from contextlib import suppress
from typing import Any

import griffe

SUBPACKAGES = ("django", "fastapi", "testing", "transports", "web")
MADE_BY_A_MODULE = {"Activity", "Projection"}  # although their constructors take nothing private
CONTEXT_MANAGERS = {
    "contextlib.asynccontextmanager": "AbstractAsyncContextManager",
    "contextlib.contextmanager": "AbstractContextManager",
}

Annotation = str | griffe.Expr | None


class PublicApi(griffe.Extension):
    def on_function_instance(self, *, func: griffe.Function, **_: Any) -> None:
        """What a generator under `@contextmanager` returns to its caller is no iterator."""
        for decorator in func.decorators:
            manager = CONTEXT_MANAGERS.get(decorator.callable_path)
            if manager and isinstance(func.returns, griffe.ExprSubscript):
                func.returns.left = manager
                func.labels.discard("async")

    def on_package(self, *, pkg: griffe.Module, **options: Any) -> None:
        if pkg.name != "postroom":
            return
        griffe.DataclassesExtension().on_package(pkg=pkg, **options)  # it would run after this one
        modules = [pkg, *(pkg[name] for name in SUBPACKAGES)]
        exported = [target_of(module[str(name)]) for module in modules for name in module.exports or ()]
        self.objects = pkg.modules_collection
        self.public = {each.path for each in exported}
        for each in exported:
            if isinstance(each, griffe.Class):
                self.absorb_private_bases(each)
                self.hide_private_constructor(each)
                for parameter in each.parameters:
                    parameter.annotation = self.spelled_out(parameter.annotation)
                for member in map(target_of, each.members.values()):
                    if isinstance(member, griffe.Attribute):
                        self.show_type_alone(member)
            elif isinstance(each, griffe.Attribute) and isinstance(each.value, griffe.ExprCall):
                self.show_type_alone(each)

    def absorb_private_bases(self, cls: griffe.Class) -> None:
        """The members of a base that has no entry of its own are listed with the class."""
        listed = {name for base in cls.mro() if base.path in self.public for name in base.all_members}
        for name, member in cls.inherited_members.items():
            if name not in listed and not name.startswith("_"):
                cls.set_member(name, griffe.Alias(name, member.final_target))
        cls.bases = [base for base in cls.bases if not self.names_private_class(base)]

    def hide_private_constructor(self, cls: griffe.Class) -> None:
        """Users cannot call one that takes an internal object."""
        if init := cls.members.get("__init__"):
            is_private = any(self.names_private_class(each.annotation) for each in init.parameters)
            if is_private or cls.name in MADE_BY_A_MODULE:
                cls.del_member("__init__")
                cls.decorators.clear()  # or a dataclass would get it back

    def show_type_alone(self, attribute: griffe.Attribute) -> None:
        """`self.views = Views(runtime)` becomes `views: Views`."""
        if attribute.annotation is None:
            named = [
                each for each in self.named_in(attribute.value) if each.is_class and each.path in self.public
            ]
            attribute.annotation = griffe.ExprName(named[0].name, named[0].parent) if named else None
        attribute.annotation = self.spelled_out(attribute.annotation)
        attribute.value = None
        attribute.labels &= {"property"}

    def spelled_out(self, annotation: Annotation) -> Annotation:
        """The name of a `Literal` becomes its values."""
        for alias in self.named_in(annotation) if isinstance(annotation, griffe.ExprName) else ():
            if isinstance(alias, griffe.Attribute) and str(alias.value).startswith("Literal["):
                return alias.value
        return annotation

    def names_private_class(self, annotation: Annotation) -> bool:
        return any(each.is_class and each.path not in self.public for each in self.named_in(annotation))

    def named_in(self, annotation: Annotation) -> list[griffe.Object]:
        """The objects of postroom's own that it names."""
        parts = annotation.iterate(flat=True) if isinstance(annotation, griffe.Expr) else ()
        paths = [part.canonical_path for part in parts if isinstance(part, griffe.ExprName)]
        found = []
        for path in paths:
            with suppress(KeyError, griffe.AliasResolutionError):
                found.append(target_of(self.objects[path]))
        return [each for each in found if each.path.startswith("postroom.")]


def target_of(member: griffe.Object | griffe.Alias) -> griffe.Object:
    return member.final_target if isinstance(member, griffe.Alias) else member
