package transcript

import "hash/maphash"

// recent remembers the last few hundred thousand keys that it was shown, in a few megabytes.
type recent struct{ young, old map[uint64]struct{} }

var seed = maphash.MakeSeed()

// again reports whether it has seen a key before.
func (r *recent) again(key string) bool {
	const generation = 100_000
	sum := maphash.String(seed, key)
	_, young := r.young[sum]
	_, old := r.old[sum]
	if r.young == nil || len(r.young) == generation {
		r.young, r.old = map[uint64]struct{}{}, r.young
	}
	r.young[sum] = struct{}{}
	return young || old
}
