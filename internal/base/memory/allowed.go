package memory

import (
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// smallMachineBytes stands in where the system does not tell.
const smallMachineBytes = 2 << 30

// Allowed returns the bytes that this process may use: the least of the machine's memory, its container's limit and GOMEMLIMIT.
func Allowed() int64 {
	allowed, err := memlimit.FromSystem()
	if err != nil {
		allowed = smallMachineBytes
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		allowed = min(allowed, limit)
	}
	return min(int64(allowed), debug.SetMemoryLimit(-1))
}
