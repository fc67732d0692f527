// C++'s operators keep their rules. With OWN_OPERATORS, every form must reach the two that are replaced.
#include <cstdio>
#include <cstdlib>
#include <new>
#include <string>

static int own_calls, handler_calls;

#ifdef OWN_OPERATORS
void *operator new(std::size_t size)
{
    own_calls++;
    void *block = std::malloc(size + 16);
    if (!block)
        throw std::bad_alloc();
    return static_cast<char *>(block) + 16;
}

#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Wsized-deallocation"
void operator delete(void *block) noexcept
{
    own_calls++;
    std::free(static_cast<char *>(block) - 16);
}
#endif

static void give_up()
{
    handler_calls++;
    std::set_new_handler(nullptr);
}

// NOLINTBEGIN(clang-analyzer-*): it does not follow the replaced operators
extern "C" __attribute__((visibility("default"))) int exercise()
{
    for (int i = 0; i < 100; i++) {
        int *volatile one = new int(i);
        delete one;
        char *volatile many = new char[100];
        delete[] many;
        std::string(100, 'x').append(1000, 'y');
    }
    std::printf("own_calls %d\n", own_calls);
    std::set_new_handler(give_up);
    try {
        volatile std::size_t too_much = std::size_t{1} << 60;
        void *volatile block = operator new(too_much);
        operator delete(block);
    } catch (const std::bad_alloc &) {
        std::printf("bad_alloc_after %d\n", handler_calls);
    }
    return 0;
}
// NOLINTEND(clang-analyzer-*)

int main()
{
    return exercise();
}
