// SPDX-License-Identifier: MIT
// Functions whose printed names are awkward. Each turn of a loop is three instructions.
package main

type Fitter struct{ turns int }
type Finder struct{ turns int }
type Pool[T any] struct{ turns int }

//go:noinline
func (f *Fitter) Run() {
	for n := f.turns; n != 0; n-- {
	}
}

//go:noinline
func (f *Finder) Run() {
	for n := f.turns; n != 0; n-- {
	}
}

//go:noinline
func (p *Pool[T]) Fill() {
	p.turns++
}

//go:noinline
func cold() {}

//go:noinline
func call(f func()) { f() }

func main() {
	(&Fitter{1000}).Run()
	(&Finder{2000}).Run()
	(&Pool[struct{ a, b int }]{}).Fill()
	call(func() { cold() })
}
