# shellcheck shell=bash
# What ./dev installs. Debian's packages go to the system and everything else to .deps/.
# Nothing here writes to stdout, which `./dev env` keeps for its settings.

mkdir -p .deps
deps=$(readlink -f .deps)
venv=$deps/venv

say() {
    echo "==> $*" >&2
}

fail() {
    echo "dev: $*" >&2
    exit 1
}

# once NAME VERSION COMMAND...: runs the command unless it has already succeeded for this version.
# Checkouts may share .deps, so a lock keeps two of them from doing the same step together.
once() {
    local stamp=$deps/stamps/$1 version=$2
    shift 2
    mkdir -p "$deps/stamps"
    (
        flock 9
        # The path is part of the version because a venv or a conda prefix cannot be moved.
        if [[ $(cat "$stamp" 2>/dev/null) != "$deps $version" ]]; then
            rm -f "$stamp"
            "$@" >&2
            echo "$deps $version" >"$stamp"
        fi
    ) 9>"$stamp.lock"
}

need_packages() {
    # Other distributions name their packages differently, so there the build says what it lacks.
    command -v dpkg-query >/dev/null || return 0
    local package missing=() as_root=()
    for package; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]} > 0)) || return 0

    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "run this as root first: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    say "installing Debian packages: ${missing[*]}"
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
    # One unreachable source fails the update, though the packages may well come from another.
    "${apt[@]}" update >&2 || true
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

need_toolchain() {
    need_packages clang-19 libclang-19-dev lld-19 llvm-19-dev g++ cmake ninja-build pkgconf \
        libzstd-dev liblz4-dev libxxhash-dev libcjson-dev wasi-libc libclang-rt-19-dev-wasm32 \
        libopenblas0-pthread
}

create_venv() {
    need_packages python3-venv ca-certificates
    rm -rf "$venv" "$deps"/stamps/python-*
    PATH=/usr/bin:$PATH python3 -m venv "$venv"
}

pip_install() {
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "$@"
}

install_python() {
    say "installing the Python packages of $1 into .deps/venv"
    pip_install --requirement "$1"
}

# need_python GROUP: the packages in scripts/requirements/GROUP.txt.
need_python() {
    local list=scripts/requirements/$1.txt
    once venv 1 create_venv
    once "python-$1" "$(cksum <"$list")" install_python "$list"
}

install_nvcc() {
    once venv 1 create_venv
    say "installing nvcc from NVIDIA's PyPI wheels into .deps/cuda; it comes under NVIDIA's licence"
    local wheels=$deps/cuda-wheels
    rm -rf "$wheels" "$deps/cuda"
    pip_install --no-deps --target "$wheels" --requirement scripts/requirements/cuda.txt
    # nvcc looks for its libraries under names that the wheels leave out.
    ln -s lib "$wheels/nvidia/cu13/lib64"
    ln -s libcudart.so.13 "$wheels/nvidia/cu13/lib/libcudart.so"
    mkdir "$wheels/nvidia/cu13/licences"
    mv "$wheels"/*.dist-info "$wheels/nvidia/cu13/licences"
    mv "$wheels/nvidia/cu13" "$deps/cuda"
    rm -rf "$wheels"
}

# Sets CUDA_HOME: the user's own toolkit if it is CUDA 13, whose layouts libptxrt has, else ours.
need_nvcc() {
    need_packages g++
    local nvcc
    for nvcc in "${CUDA_HOME:+$CUDA_HOME/bin/nvcc}" "$(command -v nvcc)" /usr/local/cuda/bin/nvcc; do
        if [[ -x $nvcc && ! $nvcc -ef $deps/cuda/bin/nvcc && $("$nvcc" --version) == *"release 13."* ]]; then
            CUDA_HOME=$(dirname "$(dirname "$(readlink -f "$nvcc")")")
            export CUDA_HOME
            return
        fi
    done
    once cuda "$(cksum <scripts/requirements/cuda.txt)" install_nvcc
    export CUDA_HOME=$deps/cuda
}

# install_from_wheels PATTERN FOLDER WHEEL...: puts those files of NVIDIA's wheels in .deps/cuda/FOLDER.
install_from_wheels() {
    say "taking $2/$1 from NVIDIA's wheels ${*:3}; they come under NVIDIA's licence"
    local wheels=$deps/library-wheels
    rm -rf "$wheels"
    pip_install --no-deps --no-cache-dir --target "$wheels" "${@:3}"
    find "$wheels/nvidia/cu13/$2" -name "$1" -exec mv -t "$deps/cuda/$2" {} +
    rm -rf "$wheels"
}

# A toolkit of the user's own has these already.
need_library_headers() {
    need_nvcc
    [[ $CUDA_HOME == "$deps/cuda" ]] || return 0
    local wheels=(nvidia-cublas==13.1.0.3 nvidia-curand==10.4.0.35 nvidia-cuda-nvrtc==13.0.88)
    once library-headers "$(cksum <scripts/requirements/cuda.txt) ${wheels[*]}" \
        install_from_wheels '*.h' include "${wheels[@]}"
}

need_nvrtc() {
    need_library_headers
    [[ $CUDA_HOME == "$deps/cuda" ]] || return 0
    once nvrtc "$(cksum <scripts/requirements/cuda.txt)" \
        install_from_wheels 'libnvrtc*' lib nvidia-cuda-nvrtc==13.0.88
    ln -sf libnvrtc.so.13 "$deps/cuda/lib/libnvrtc.so"
}

# install_crate NAME VERSION SHA256: unpacks the crate's source at .deps/NAME.
install_crate() {
    local cargo=cargo archives
    if ! cargo info --help &>/dev/null; then
        # Debian 12's plain cargo is too old to have `cargo info`.
        need_packages cargo-web ca-certificates
        cargo=/usr/bin/cargo
    fi
    say "unpacking the crate $1 $2 into .deps/$1"
    "$cargo" info --quiet --registry crates-io "$1@$2" >/dev/null
    archives=("${CARGO_HOME:-$HOME/.cargo}"/registry/cache/*/"$1-$2.crate")
    sha256sum --check --quiet <<<"$3  ${archives[0]}"
    rm -rf "${deps:?}/$1"
    mkdir "$deps/$1"
    tar -xzf "${archives[0]}" -C "$deps/$1" --strip-components=1 --no-same-owner
}

need_candle() {
    local version=0.11.1 sha256=8dc057aec95c3b1a0e595227cd039c1436da596f79ccc9e025ba17d070315851
    once candle-kernels "$sha256" install_crate candle-kernels "$version" "$sha256"
}

need_candle_core() {
    local version=0.11.1 sha256=d11c8be87cfbaef9ebb62fb3f850d1fc8e00cc1d11d393fdbe55a4d5c2cdb325
    once candle-core "$sha256" install_crate candle-core "$version" "$sha256"
}

# install_conda_package PREFIX SPECIFICATION...
install_conda_package() {
    say "installing ${*:2} from conda-forge into $1"
    rm -rf "$1"
    local client
    for client in micromamba mamba conda; do
        if command -v "$client" >/dev/null; then
            "$client" create --quiet --yes --prefix "$1" --override-channels -c conda-forge "${@:2}"
            return
        fi
    done
    need_python conda
    "$venv/bin/python" scripts/conda_install.py "$@"
}

need_nvcc_12() {
    once cuda12 12.9.86 install_nvcc_12
}

install_nvcc_12() {
    say "nvcc 12 comes under NVIDIA's licence"
    install_conda_package "$deps/cuda12" cuda-nvcc-impl=12.9.86
}

need_pocl() {
    once pocl 7.1 install_conda_package "$deps/pocl" pocl-cpu=7.1
}

# unpack_debian FOLDER SUITE PACKAGE...: takes packages of another Debian release, through a private
# apt state that leaves the system alone.
unpack_debian() {
    local folder=$1 suite=$2 state=$deps/apt-$2 uri keyring package
    shift 2
    need_packages debian-archive-keyring
    # shellcheck disable=SC2016 # apt expands it
    uri=$(apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
        awk '$2 == "bookworm" && !found++ { print $1 }')
    keyring=/usr/share/keyrings/debian-archive-keyring.gpg
    rm -rf "$state"
    mkdir -p "$state/lists/partial" "$state/empty"
    : >"$state/status"
    echo "deb [signed-by=$keyring] ${uri:-http://deb.debian.org/debian} $suite main" >"$state/sources.list"
    local apt=(apt-get -qq -o "Dir::Etc::sourcelist=$state/sources.list" -o "Dir::Cache=$state"
        -o "Dir::Etc::sourceparts=$state/empty" -o "Dir::State::lists=$state/lists"
        -o "Dir::State::status=$state/status" -o "APT::Sandbox::User=$(id -un)"
        -o Acquire::Languages=none -o Acquire::IndexTargets::deb::DEP-11::DefaultEnabled=false)
    "${apt[@]}" update
    (cd "$state" && "${apt[@]}" download "$@")
    for package in "$state"/*.deb; do
        dpkg -x "$package" "$state/root"
    done
    rm -rf "$state/root/usr/lib" # only links to libraries that are not here
    cp -r "$state/root/usr/." "$folder"
    rm -rf "$state"
}

# Debian 12's own HIP lacks bf16 and the newer GPUs.
install_hip() {
    install_conda_package "$deps/hip" rocm-device-libs=6.4.3
    say "unpacking the headers of HIP, hipBLAS and hipRAND from Debian into .deps/hip"
    unpack_debian "$deps/hip" forky libamdhip64-dev libhipblas-dev libhipblas-common-dev
    unpack_debian "$deps/hip" trixie libhiprand-dev librocrand-dev
    local version
    version=$(awk '$2 ~ /^HIP_VERSION_(MAJOR|MINOR)$/ { printf "%s%s", dot, $3; dot = "." }' \
        "$deps/hip/include/hip/hip_version.h")
    [[ $version == "$1" ]] ||
        fail "Debian's testing release has moved from HIP $1 to $version; change need_hip to try that"
}

need_hip() {
    once hip 6.4 install_hip 6.4
}

need_webgpu() {
    local packages=(wgpu-native=27.0.4.0 webgpu-headers=0.0.0.2024.11.12.bac5208)
    once webgpu "${packages[*]}" install_conda_package "$deps/webgpu" "${packages[@]}"
}

# Debian 12's own lavapipe ends a loop after 65,535 turns, and says nothing.
need_lavapipe() {
    need_packages libvulkan1
    once lavapipe 26.2.3 install_conda_package "$deps/lavapipe" mesa-lavapipe=26.2.3
    # Without XDG_RUNTIME_DIR it makes this folder itself, and crashes if another process is quicker.
    (umask 077 && mkdir -p "/tmp/xdg-runtime-mesa-$UID")
}

install_node_packages() {
    say "installing the packages of $1 into .deps/node"
    rm -rf "$deps/node"
    mkdir "$deps/node"
    echo '{}' >"$deps/node/package.json"
    xargs npm install --prefix "$deps/node" --silent --ignore-scripts --no-audit --no-fund <"$1"
}

need_node() {
    command -v npm >/dev/null || need_packages nodejs npm
    local list=scripts/requirements/node.txt
    once node "$(cksum <"$list")" install_node_packages "$list"
}

need_rust() {
    once rust 1.96.0 install_conda_package "$deps/rust" rust=1.96.0 \
        rust-std-wasm32-unknown-unknown=1.96.0
}

# PyPI's build of PyTorch brings gigabytes of NVIDIA's libraries. This one has its own Python.
need_torch() {
    once torch 2.14.1 install_conda_package "$deps/torch" 'pytorch=2.14.1=cpu*' numpy
}

# These two are built for a GPU, and bring NVIDIA's libraries, which the tests never load.
need_llama() {
    CONDA_OVERRIDE_CUDA=12.9 once llama 7880 install_conda_package "$deps/llama" 'llama.cpp=7880=cuda129*'
}

need_pycuda() {
    CONDA_OVERRIDE_CUDA=12.9 once pycuda 2025.1.2 install_conda_package "$deps/pycuda" pycuda=2025.1.2
}

# download_model NAME REVISION: to .deps/models, under the last part of its name.
download_model() {
    say "downloading $1 from Hugging Face"
    "$venv/bin/hf" download --quiet "$1" --revision "$2" --local-dir "$deps/models/${1#*/}" \
        config.json tokenizer.json tokenizer_config.json model.safetensors
}

install_models() {
    download_model sentence-transformers/all-MiniLM-L6-v2 "$1"
    download_model HuggingFaceTB/SmolLM2-135M-Instruct "$2"
    "$venv/bin/python" tests/clients/to_gguf.py "$deps/models/SmolLM2-135M-Instruct" "$deps/models/F16.gguf"
    local kind
    for kind in Q8_0 Q4_0; do
        build/bin/crosswarp run "$deps/llama/bin/llama-quantize" "$deps/models/"{F16,"$kind"}.gguf "$kind" &>/dev/null
    done
}

# It needs a build.
need_models() {
    local revisions=(1110a243fdf4706b3f48f1d95db1a4f5529b4d41 12fd25f77366fa6b3b4b768ec3050bf629380bac)
    need_python test
    need_python clients
    need_llama
    once models "${revisions[*]}" install_models "${revisions[@]}"
}
