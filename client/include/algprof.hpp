// SPDX-License-Identifier: MIT
// A guard over <algprof.h>, for C++11 and later.
#ifndef ALGPROF_HPP
#define ALGPROF_HPP

#include <algprof.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <string>

namespace algprof
{
namespace detail
{

// A name, for as long as a constructor runs.
struct NameView {
    NameView(const char *name) noexcept : text(name), size(name ? std::strlen(name) + 1 : 0)
    {
    }
    NameView(const std::string &name) noexcept : text(name.c_str()), size(name.size() + 1)
    {
    }

    const char *text;
    std::size_t size;
};

// A copy of a name, since callers may reuse their buffers. Only a very long one is allocated.
// Without memory it is null, which the library ignores.
class Name
{
  public:
    explicit Name(NameView name) noexcept
    {
        if (name.text)
            text = name.size <= sizeof room ? room : new (std::nothrow) char[name.size];
        if (text)
            std::memcpy(text, name.text, name.size);
    }
    ~Name()
    {
        if (text != room)
            delete[] text;
    }
    Name(const Name &) = delete;
    Name &operator=(const Name &) = delete;

    const char *c_str() const noexcept
    {
        return text;
    }

  private:
    char *text = nullptr;
    char room[120];
};

} // namespace detail

// Reports `before` when it is made, and `after` when its scope ends, also by an exception.
// Each name is a C string or a std::string, and is copied.
//
//     algprof::Scope scope(name(), "execute", event.id());
class Scope
{
  public:
    Scope(detail::NameView component, detail::NameView hook) noexcept
        : component_(component), hook_(hook)
    {
        algprof_before(component_.c_str(), hook_.c_str());
    }
    Scope(detail::NameView component, detail::NameView hook, std::uint64_t id) noexcept
        : component_(component), hook_(hook), has_id_(true), id_(id)
    {
        algprof_before_event(component_.c_str(), hook_.c_str(), id);
    }
    ~Scope()
    {
        if (has_id_)
            algprof_after_event(component_.c_str(), hook_.c_str(), id_);
        else
            algprof_after(component_.c_str(), hook_.c_str());
    }
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;

  private:
    detail::Name component_;
    detail::Name hook_;
    bool has_id_ = false;
    std::uint64_t id_ = 0;
};

} // namespace algprof

#endif
