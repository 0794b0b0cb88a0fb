"""Print what the reader makes of each file: python benchmarks/real_files.py FILE..."""

import sys

import mixbn


def describe(path):
    diary = mixbn.read(path)
    observations = mixbn.prepare(diary, lagged=True)
    roles = {role: name for role, name in diary.roles.to_dict().items() if name}
    items = roles.pop("items")
    print(f"  {diary.rows_read} rows, {observations.count} pairs, {roles}")
    print(f"  {len(items)} items: {', '.join(items[:40])}")
    for note in (*diary.notes, *observations.notes):
        print(f"  - {note}")


if __name__ == "__main__":
    for path in sys.argv[1:]:
        print(path)
        try:
            describe(path)
        except mixbn.InputError as error:
            print(f"  {error}")
