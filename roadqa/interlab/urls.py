from django.urls import path

from roadqa.interlab.api import consortia as consortia_api
from roadqa.interlab.api import contributions as own_api
from roadqa.interlab.api import pool as pool_api
from roadqa.interlab.pages import consortia, contributions, pool

IN = "interlab/<int:consortium_id>/"
MEMBER = f"{IN}members/<int:member_id>/"
OWN = f"{IN}contributions/<uuid:uid>/"

pages = [
    path("interlab/", consortia.consortia, name="consortia"),
    path("interlab/join/<str:secret>/", consortia.join, name="consortium-join"),
    path(IN, pool.explore, name="pool"),
    path(f"{IN}records.<str:ending>", pool.export, name="pool-export"),
    path(f"{IN}lists/", pool.shared_lists, name="pool-lists"),
    path(f"{IN}models/", pool.models, name="pool-models"),
    path(f"{IN}models/<int:number>/take/", pool.take_model, name="pool-model-take"),
    path(f"{IN}contributions/", contributions.contributions, name="pool-contributions"),
    path(f"{IN}contributions/choose/", contributions.choose, name="pool-choose"),
    path(f"{IN}contributions/import/", contributions.import_file, name="pool-import"),
    path(OWN, contributions.contribution, name="pool-contribution"),
    path(f"{IN}left-behind/", consortia.withdraw_former, name="pool-left-behind"),
    path(f"{IN}members/", consortia.members, name="consortium-members"),
    path(f"{IN}members/links/", consortia.make_link, name="consortium-link"),
    path(f"{IN}members/links/<int:link_id>/", consortia.revoke_link, name="consortium-link-revoke"),
    path(f"{MEMBER}standing/", consortia.set_coordinator, name="consortium-standing"),
    path(f"{MEMBER}remove/", consortia.remove, name="consortium-remove"),
]
api = [
    path(route, view.as_view(), name=f"api-{name}")
    for route, view, name in (
        ("interlab/", consortia_api.Consortia, "consortia"),
        ("interlab/join/", consortia_api.Join, "consortium-join"),
        (IN, consortia_api.OneConsortium, "consortium"),
        (f"{IN}left-behind/", consortia_api.LeftBehind, "pool-left-behind"),
        (f"{IN}members/", consortia_api.Members, "consortium-members"),
        (MEMBER, consortia_api.OneMember, "consortium-member"),
        (f"{IN}links/", consortia_api.Links, "consortium-links"),
        (f"{IN}links/<int:link_id>/", consortia_api.OneLink, "consortium-link"),
        (f"{IN}results/", own_api.Offers, "pool-offers"),
        (f"{IN}imports/", own_api.Imports, "pool-imports"),
        (f"{IN}contributions/", own_api.Contributions, "pool-contributions"),
        (OWN, own_api.OneContribution, "pool-contribution"),
        (f"{OWN}records/", own_api.Preview, "pool-preview"),
        (f"{OWN}share/", own_api.Share, "pool-share"),
        (f"{OWN}withdraw/", own_api.Withdraw, "pool-withdraw"),
        (f"{IN}records/", pool_api.Records, "pool-records"),
        (f"{IN}records.<str:ending>", pool_api.Export, "pool-export"),
        (f"{IN}records/<slug:record>/<str:name>", pool_api.Image, "pool-image"),
        (f"{IN}matrix/", pool_api.Matrix, "pool-matrix"),
        (f"{IN}distribution/", pool_api.Distribution, "pool-distribution"),
        (f"{IN}effects/", pool_api.Effects, "pool-effects"),
        (f"{IN}lists/<str:kind>/", pool_api.SharedList, "pool-list"),
        (f"{IN}lists/<str:kind>/merge/", pool_api.Merge, "pool-merge"),
        (f"{IN}models/", pool_api.Models, "pool-models"),
        (f"{IN}models/<int:number>/take/", pool_api.TakeModel, "pool-model-take"),
    )
]
