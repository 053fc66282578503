from django.urls import path

from roadqa.interlab.rounds.api import coordinating
from roadqa.interlab.rounds.api import taking_part as laboratory
from roadqa.interlab.rounds.pages import link, planning, running, taking_part

ROUNDS = "interlab/<int:consortium_id>/rounds/"
ROUND = f"{ROUNDS}<int:round_id>/"
ITEM = f"{ROUND}items/<int:item_id>/"
GUEST_LINK = f"{ROUND}guests/<int:guest_id>/link/"
LINK = "interlab/round-link/"

pages = [
    path(ROUNDS, running.rounds, name="rounds"),
    path(f"{ROUNDS}new/", planning.describe, name="round-new"),
    path(ROUND, running.round_page, name="round"),
    path(f"{ROUND}edit/", planning.describe, name="round-edit"),
    path(f"{ROUND}delete/", planning.delete, name="round-delete"),
    path(f"{ROUND}items/new/", planning.edit_item, name="round-item-new"),
    path(ITEM, planning.edit_item, name="round-item"),
    path(f"{ITEM}remove/", planning.remove_item, name="round-item-remove"),
    path(f"{ITEM}homogeneity/", planning.homogeneity, name="round-homogeneity"),
    path(f"{ROUND}photos/", planning.add_photos, name="round-photos"),
    path(f"{ROUND}open/", running.open_round, name="round-open"),
    path(f"{ROUND}close/", running.close_round, name="round-close"),
    path(f"{ROUND}guests/", running.invite, name="round-invite"),
    path(GUEST_LINK, running.change_link, name="round-guest-link"),
    path(f"{ROUND}import/", running.import_sheet, name="round-import"),
    path(f"{ROUND}results/", taking_part.enter, name="round-results"),
    path(f"{ROUND}withdraw/", taking_part.withdraw, name="round-withdraw"),
    path(f"{ROUND}own-report/", taking_part.private_report, name="round-own-report"),
    path(f"{ROUND}report/", taking_part.whole_report, name="round-report"),
    path(LINK, link.link_page, name="round-link"),
]
api = [
    path(address, view.as_view(), name=f"api-{name}")
    for address, view, name in (
        (ROUNDS, coordinating.Rounds, "rounds"),
        (ROUND, coordinating.OneRound, "round"),
        (f"{ROUND}open/", coordinating.Opening, "round-open"),
        (f"{ROUND}close/", coordinating.Closing, "round-close"),
        (f"{ROUND}items/", coordinating.Items, "round-items"),
        (ITEM, coordinating.OneItem, "round-item"),
        (f"{ITEM}homogeneity/", coordinating.Homogeneity, "round-homogeneity"),
        (f"{ITEM}photos/", coordinating.Photos, "round-photos"),
        (f"{ROUND}files/", coordinating.Files, "round-files"),
        (f"{ROUND}laboratories/", coordinating.Laboratories, "round-laboratories"),
        (GUEST_LINK, coordinating.GuestLink, "round-guest-link"),
        (f"{ROUND}exclusions/", coordinating.Exclusions, "round-exclusions"),
        (f"{ROUND}record/", coordinating.Acts, "round-record"),
        (f"{ROUND}results/", laboratory.Results, "round-results"),
        (f"{ITEM}tests/", laboratory.Tests, "round-tests"),
        (f"{ITEM}photo.jpg", laboratory.Photo, "round-photo"),
        (f"{ROUND}sheet.csv", laboratory.Sheet, "round-sheet"),
        (f"{ROUND}own-report/", laboratory.OwnReport, "round-own-report"),
        (f"{ROUND}own-report/report.pdf", laboratory.OwnPdf, "round-own-pdf"),
        (f"{ROUND}report/", laboratory.Report, "round-report"),
        (f"{ROUND}report/report.pdf", laboratory.ReportPdf, "round-pdf"),
        (LINK, laboratory.Link, "round-link"),
        (f"{LINK}items/<int:item_id>/photo.jpg", laboratory.LinkPhoto, "round-link-photo"),
        (f"{LINK}sheet.csv", laboratory.LinkSheet, "round-link-sheet"),
        (f"{LINK}report/", laboratory.LinkReport, "round-link-report"),
        (f"{LINK}report/report.pdf", laboratory.LinkPdf, "round-link-pdf"),
    )
]
