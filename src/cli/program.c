#include "cli/program.h"

#include "base/log.h"
#include "base/parse.h"
#include "os/openmp.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

/* This command's own header, from the linker. The shim was built for the same machine. */
extern const GElf_Ehdr __ehdr_start;

static int check_executable(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return -errno;
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? -EISDIR : -EACCES;
    return faccessat(AT_FDCWD, path, X_OK, AT_EACCESS) == 0 ? 0 : -errno;
}

int pf_program_look_up(const char *name, char out[PATH_MAX])
{
    if (strlen(name) >= PATH_MAX)
        return -ENAMETOOLONG;
    if (!*name || strchr(name, '/')) {
        pf_format(out, PATH_MAX, "%s", name);
        return check_executable(out);
    }
    const char *folder = getenv("PATH");
    int result = -ENOENT;
    for (folder = folder ? folder : "/bin:/usr/bin";; folder++) {
        int length = (int)strcspn(folder, ":");
        pf_format(out, PATH_MAX, "%.*s/%s", length ? length : 1, length ? folder : ".", name);
        int error = check_executable(out);
        if (!error)
            return 0;
        if (error == -EACCES && access(out, F_OK) == 0)
            result = error;
        folder += length;
        if (!*folder)
            return result;
    }
}

/* Replaces `binary` with the interpreter on its #! line, if it has one. The kernel ends the line at a
 * newline alone, so a CR stays part of the name. */
static bool follow_script(char binary[PATH_MAX])
{
    char line[256] = "";
    int fd = open(binary, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    bool is_script = read(fd, line, sizeof line - 1) > 2 && memcmp(line, "#!", 2) == 0;
    close(fd);
    line[strcspn(line, "\n")] = '\0';
    char *rest;
    const char *interpreter = is_script ? strtok_r(line + 2, " \t", &rest) : NULL;
    if (!interpreter)
        return false;
    const char *argument = strtok_r(NULL, " \t", &rest);
    if (!argument || strcmp(basename(interpreter), "env") != 0 || pf_program_look_up(argument, binary) != 0)
        pf_format(binary, PATH_MAX, "%s", interpreter);
    return true;
}

/* The loader ignores LD_PRELOAD when exec raises privileges. */
static enum pf_barrier privilege_barrier(const char *path)
{
    struct stat status;
    struct statvfs mount;
    if (stat(path, &status) != 0 || (statvfs(path, &mount) == 0 && mount.f_flag & ST_NOSUID))
        return PF_BARRIER_NONE;
    bool other_user = status.st_mode & S_ISUID && status.st_uid != getuid();
    bool other_group = status.st_mode & S_ISGID && status.st_mode & S_IXGRP && status.st_gid != getgid();
    if ((other_user || other_group) && prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1)
        return PF_BARRIER_SET_ID;
    if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
        return PF_BARRIER_CAPABILITIES;
    return PF_BARRIER_NONE;
}

struct linkage {
    bool has_soname, needs_sanitizer, needs_vendor_openmp;
};

static bool is_sanitizer(const char *library)
{
    static const char *const prefixes[] = {"libasan.", "libtsan.", "liblsan.", "libhwasan.",
                                           "libclang_rt.asan"};
    for (size_t i = 0; library && i < PF_COUNT(prefixes); i++)
        if (strncmp(library, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

static struct linkage read_linkage(Elf *elf)
{
    struct linkage linkage = {0};
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNAMIC)
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Dyn entry;
        for (int i = 0; data && gelf_getdyn(data, i, &entry); i++) {
            linkage.has_soname |= entry.d_tag == DT_SONAME;
            const char *library =
                entry.d_tag == DT_NEEDED ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : NULL;
            linkage.needs_sanitizer |= is_sanitizer(library);
            linkage.needs_vendor_openmp |= library && pf_openmp_family_of(library) == PF_OPENMP_VENDOR;
        }
    }
    return linkage;
}

static void read_loader(Elf *elf, char out[PATH_MAX])
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type != PT_INTERP)
            continue;
        const Elf_Data *name =
            elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_BYTE);
        if (name)
            pf_format(out, PATH_MAX, "%.*s", (int)pf_min(name->d_size, PATH_MAX), (const char *)name->d_buf);
    }
}

static enum pf_barrier elf_barrier(Elf *elf, const GElf_Ehdr *header, struct pf_program *program)
{
    if (header->e_ident[EI_CLASS] == ELFCLASS32)
        return PF_BARRIER_32_BIT;
    if (header->e_machine != __ehdr_start.e_machine)
        return PF_BARRIER_OTHER_MACHINE;
    struct linkage linkage = read_linkage(elf);
    program->has_vendor_openmp = linkage.needs_vendor_openmp;
    /* The loader itself, run as a program, names no loader either. It has a soname. */
    if (!program->loader[0] && !linkage.has_soname)
        return PF_BARRIER_STATIC;
    if (strstr(program->loader, "ld-musl"))
        return PF_BARRIER_OTHER_LIBC;
    return linkage.needs_sanitizer ? PF_BARRIER_SANITIZER : PF_BARRIER_NONE;
}

static void inspect_elf(struct pf_program *program)
{
    int fd = open(program->binary, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    GElf_Ehdr header;
    program->is_elf = elf && gelf_getehdr(elf, &header);
    if (program->is_elf && (header.e_type == ET_EXEC || header.e_type == ET_DYN)) {
        read_loader(elf, program->loader);
        program->barrier = elf_barrier(elf, &header, program);
    }
    elf_end(elf);
    close(fd);
}

int pf_program_find(const char *name, struct pf_program *out)
{
    enum { MAX_INTERPRETERS = 5 };
    *out = (struct pf_program){0};
    int error = pf_program_look_up(name, out->path);
    if (error)
        return error;
    memcpy(out->binary, out->path, sizeof out->binary);
    for (int i = 0; i < MAX_INTERPRETERS && follow_script(out->binary); i++)
        out->is_script = true;
    inspect_elf(out);
    if (!out->barrier)
        out->barrier = privilege_barrier(out->binary);
    return 0;
}

void pf_program_require(const char *name, struct pf_program *out)
{
    int error = -pf_program_find(name, out);
    if (!error)
        return;
    if (error != ENOENT)
        pf_error("cannot run '%s': %s", name, strerror(error));
    else if (strchr(name, '/'))
        pf_error("cannot run '%s': no such file", name);
    else if (access(name, X_OK) == 0)
        pf_error("cannot run '%s': not found in PATH. For the one in this folder, write ./%s", name, name);
    else
        pf_error("cannot run '%s': not found in PATH", name);
    exit(error == ENOENT ? PF_NOT_FOUND : PF_CANNOT_EXECUTE);
}

static const struct {
    const char *clause, *fix;
} barriers[] = {
    [PF_BARRIER_NONE] = {"", ""},
    [PF_BARRIER_STATIC] = {"is statically linked", "Link it without -static."},
    [PF_BARRIER_SET_ID] =
        {"is setuid or setgid",
         "Run a copy without those bits, or put 'pagefit run' in the command that it starts."},
    [PF_BARRIER_CAPABILITIES] = {"has file capabilities", "Run a copy without them."},
    [PF_BARRIER_32_BIT] = {"is a 32-bit program", "Build it for 64 bits."},
    [PF_BARRIER_OTHER_MACHINE] = {"is built for another architecture", "Build it for this machine."},
    [PF_BARRIER_OTHER_LIBC] = {"is linked with musl", "Build it with glibc."},
    [PF_BARRIER_SANITIZER] = {"uses a sanitizer", "Build it without -fsanitize."},
};

void pf_program_describe_barrier(const struct pf_program *program, struct pf_text *out)
{
    if (program->is_script)
        pf_text_add(out, "%s, the interpreter of %s,", program->binary, program->path);
    else
        pf_text_add(out, "%s", program->path);
    pf_text_add(out, " %s", barriers[program->barrier].clause);
}

const char *pf_barrier_fix(enum pf_barrier barrier)
{
    return barriers[barrier].fix;
}
