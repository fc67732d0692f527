// The objects of objects.h, from operator new and its sized delete.
#include <cstddef>
#include <new>

extern "C" void *object_allocate(std::size_t bytes) noexcept
{
    return ::operator new(bytes);
}

extern "C" void object_release(void *block, std::size_t bytes) noexcept
{
    ::operator delete(block, bytes);
}
