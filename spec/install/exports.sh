# Usage: exports.sh LIBRARY [SYMBOL...]
# The library must export the functions of csrc/voxelpath.h and the named symbols, all of them and nothing else.
set -eu
library=$1
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

{
  sed -n 's/^VP_API [^(]*[ *]\(vp_[a-z0-9_]*\)(.*/\1/p' csrc/voxelpath.h
  for symbol; do echo "$symbol"; done
} | sort >"$scratch/public"
nm -D --defined-only "$library" | awk '{ print $3 }' | sort >"$scratch/exported"
diff -u "$scratch/public" "$scratch/exported"
echo "$library exports its $(wc -l <"$scratch/public") public symbols and no others"
