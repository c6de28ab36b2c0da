from django.db import transaction
from django.forms import modelform_factory
from django.http import JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from postroom import Reject
from postroom.django import bus
from tickets.handlers import HoldSeats, Pay
from tickets.models import Booking, Show

BookingForm = modelform_factory(Booking, fields=["email", "seats"])


@require_POST
def book(request, show_id):
    form = BookingForm(request.POST, instance=Booking(show=get_object_or_404(Show, id=show_id)))
    if not form.is_valid():
        return JsonResponse(form.errors, status=400)
    with transaction.atomic():  # the row and the command commit together
        saved = form.save()
        bus.send(HoldSeats(saved.id))
    return JsonResponse({"id": saved.id}, status=202)


def booking(request, booking_id):
    return JsonResponse({"status": get_object_or_404(Booking, id=booking_id).status})


@require_POST
def pay(request, booking_id):
    try:
        bus.call(Pay(booking_id))
    except Reject as refusal:
        return JsonResponse({"error": str(refusal)}, status=409)
    return JsonResponse({"status": "paid"})
