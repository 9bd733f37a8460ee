"""The former names of `read_archive` and `write_archive`, until their users have changed."""

from iwsltmt.formats.archive import read_archive, write_archive

read_checked, write_checked = read_archive, write_archive
