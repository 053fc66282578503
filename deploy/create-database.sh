#!/usr/bin/env bash
# Makes RoadQA's role and database. Run it as PostgreSQL's superuser, with DATABASE_PASSWORD set.
set -euo pipefail
: "${DATABASE_PASSWORD:?Set it to the password for the role roadqa}"

psql --username postgres --set ON_ERROR_STOP=1 <<'SQL'
\getenv password DATABASE_PASSWORD
CREATE ROLE roadqa LOGIN PASSWORD :'password';
CREATE DATABASE roadqa OWNER roadqa ENCODING 'UTF8' TEMPLATE template0;
\connect roadqa
CREATE EXTENSION postgis;
SQL
