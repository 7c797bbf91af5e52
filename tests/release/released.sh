# Makes workspaces that mix the released commit's files with today's. Source it from the repository's root.

RELEASED_COMMIT=9f73d3669c682045a5bc217bd063dc20fc45209c

# All workspaces build in one folder, so that they share their dependencies. Cargo tells packages apart there by
# their paths within a workspace, so the released files go in a subfolder that today's workspace does not have.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}

# make_workspace FOLDER MEMBERS LIBRARY
# Puts the released commit in FOLDER/released, under a workspace of MEMBERS that takes `savegame` from LIBRARY.
make_workspace() {
    local folder=$1 members=$2 library=$3
    rm -rf "$folder"
    mkdir -p "$folder/released"
    # The files get the commit's time, so unpacking them again rebuilds nothing.
    git archive "$RELEASED_COMMIT" | tar -x -C "$folder/released"
    # The released library asks for the derive of exactly its own version.
    local version
    version=$(grep '^version = ' "$folder/released/Cargo.toml")
    rm "$folder/released/Cargo.toml"
    sed -e "s|^members = .*|members = [$members]|" -e "s|^version = .*|$version|" \
        -e "s|^savegame = .*|savegame = { path = \"$library\" }|" \
        -e 's|"tests/support"|"released/tests/support"|' Cargo.toml >"$folder/Cargo.toml"
    cp Cargo.lock "$folder"
}
