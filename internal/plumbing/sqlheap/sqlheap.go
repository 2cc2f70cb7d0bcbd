// Package sqlheap limits the memory that one SQLite connection may take.
// SQLite's own limit is for the whole process, so a greedy query would make the archive's commits fail.
package sqlheap

import (
	"database/sql"
	"errors"
	"reflect"
	"sync"
	"unsafe"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// Heap is the memory of one connection.
type Heap struct {
	// thread identifies the connection: the driver gives each a libc.TLS, which comes with every allocation.
	thread unsafe.Pointer
}

// Of gives a connection's heap.
func Of(conn *sql.Conn) (heap Heap, err error) {
	err = conn.Raw(func(driverConn any) error {
		field := reflect.ValueOf(driverConn).Elem().FieldByName("tls")
		if !field.IsValid() {
			return errors.New("the SQLite driver does not show a connection's memory")
		}
		heap.thread = field.UnsafePointer()
		return nil
	})
	return heap, err
}

// Limit lets the heap grow by so many bytes, until lift is called. Past that, a statement fails with SQLITE_NOMEM.
func (h Heap) Limit(bytes int64) (lift func()) {
	allowances.Store(h.thread, &allowance{left: bytes})
	return func() { allowances.Delete(h.thread) }
}

// allowances holds an *allowance for the thread of each heap that is limited.
var allowances sync.Map

// allowance needs no lock, since a connection does one thing at a time.
type allowance struct{ left int64 }

func allowanceOf(tls *libc.TLS) (*allowance, bool) {
	found, limited := allowances.Load(unsafe.Pointer(tls))
	if !limited {
		return nil, false
	}
	return found.(*allowance), true
}

func (a *allowance) take(bytes int32) bool {
	if int64(bytes) > a.left {
		return false
	}
	a.left -= int64(bytes)
	return true
}

// allocator is sqlite3_mem_methods as Go functions, each of which is one word.
type allocator struct {
	malloc  func(tls *libc.TLS, bytes int32) uintptr
	free    func(tls *libc.TLS, block uintptr)
	realloc func(tls *libc.TLS, block uintptr, bytes int32) uintptr
	size    func(tls *libc.TLS, block uintptr) int32
}

// system is the allocator that SQLite came with.
var system allocator

// SQLite takes an allocator only before its first use.
func init() {
	tls := libc.NewTLS()
	defer tls.Close()
	const methodsBytes, argumentBytes = int(unsafe.Sizeof(sqlite3.Tsqlite3_mem_methods{})), 8
	methods := tls.Alloc(methodsBytes + argumentBytes)
	defer tls.Free(methodsBytes + argumentBytes)
	configure := func(option int32) {
		if sqlite3.Xsqlite3_config(tls, option, libc.VaList(methods+uintptr(methodsBytes), methods)) != sqlite3.SQLITE_OK {
			panic("SQLite was used before its allocator was set")
		}
	}
	configure(sqlite3.SQLITE_CONFIG_GETMALLOC)
	words := (*[4]uintptr)(unsafe.Pointer(unsafe.SliceData(libc.GoBytes(methods, methodsBytes))))
	*(*[4]uintptr)(unsafe.Pointer(&system)) = *words
	*words = *(*[4]uintptr)(unsafe.Pointer(&allocator{malloc, free, realloc, system.size}))
	configure(sqlite3.SQLITE_CONFIG_MALLOC)
}

func malloc(tls *libc.TLS, bytes int32) uintptr {
	if a, limited := allowanceOf(tls); limited && !a.take(bytes) {
		return 0
	}
	return system.malloc(tls, bytes)
}

func realloc(tls *libc.TLS, block uintptr, bytes int32) uintptr {
	if a, limited := allowanceOf(tls); limited && !a.take(bytes-system.size(tls, block)) {
		return 0
	}
	return system.realloc(tls, block, bytes)
}

func free(tls *libc.TLS, block uintptr) {
	if a, limited := allowanceOf(tls); limited {
		a.left += int64(system.size(tls, block))
	}
	system.free(tls, block)
}
